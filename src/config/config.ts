import { resolve } from 'node:path';
import { UsageError } from '../common/errors.js';
import { LOG_LEVELS, type LogLevel } from '../common/log.js';
import type { WrittenRule } from '../policy/policy.js';
import type { CheckpointOptions } from './keys/checkpoints.js';
import type { InboxOptions } from './keys/inbox.js';
import type { SandboxOptions } from './keys/sandbox.js';
import type { Stamps } from './stamps.js';

export const DIALECT_CHOICES = ['auto', 'claude', 'codex', 'copilot', 'gemini', 'opencode', 'qwen', 'generic'] as const;
export type DialectChoice = (typeof DIALECT_CHOICES)[number];

export const ENFORCE_CHOICES = ['restrictions', 'all', 'off'] as const;
export type Enforce = (typeof ENFORCE_CHOICES)[number];

export interface InjectedServer {
  readonly name: string;
  readonly url: string;
  readonly headers?: Readonly<Record<string, string>>;
}

/** The keys that features describe, each in its file under keys/. */
type FeatureOptions = CheckpointOptions & InboxOptions & SandboxOptions;

/** The options of the command line and of the config file, as values. See docs/config.md. */
export interface BrokerOptions extends FeatureOptions {
  /** Path of a config file. The options given here win over it. */
  readonly config?: string;
  readonly inject?: readonly InjectedServer[];
  /** `NAME=HEADER:VAR`: sends that server HEADER, with the value of the environment variable VAR. */
  readonly injectHeader?: readonly string[];
  readonly trust?: readonly string[];
  readonly gate?: readonly string[];
  readonly dialect?: DialectChoice;
  readonly approveAll?: boolean;
  readonly allowReads?: boolean;
  readonly unattended?: boolean;
  readonly skills?: boolean;
  readonly sandboxShell?: boolean;
  readonly approveMcpSkills?: boolean;
  readonly enforce?: Enforce;
  /** With `auto`, commands are confined where they can be, and decided as usual elsewhere. */
  readonly confine?: boolean | 'auto';
  readonly remember?: boolean;
  readonly fileCommands?: boolean;
  readonly scratchFiles?: boolean;
  /** Path of the policy file. */
  readonly policy?: string;
  /** Path of the audit log. */
  readonly audit?: string;
  /** The public key, or keys, that may answer through the inbox. */
  readonly approver?: string | readonly string[];
  /** The URL of the NATS server that carries the inbox. */
  readonly bus?: string;
  readonly deadlineMs?: number;
  readonly logLevel?: LogLevel;
}

/** What the config and policy files hold beside options. */
export interface LoadedFiles {
  readonly rules: readonly WrittenRule[];
  /** The config extends `auto`. */
  readonly hasAuto: boolean;
  /** The files that were read, and those that they name for the broker's own use. */
  readonly ownFiles: readonly string[];
  readonly stamps: Stamps;
  /** Reads the files again, noting each in `stamps`. Throws a `UsageError` if one is broken. */
  reread(stamps: Stamps): Config;
}

type Optional = 'config' | 'injectHeader' | 'policy' | 'audit' | 'bus' | 'deadlineMs' | keyof FeatureOptions;
export interface Config extends Required<Omit<BrokerOptions, Optional | 'approver'>>, Pick<BrokerOptions, Optional> {
  readonly approvers: readonly string[];
  /** Absent if no config or policy file is named. */
  readonly files?: LoadedFiles;
}

/** The broker's own MCP server. */
export const OWN_SERVER = 'broker';
// A longer delay would overflow a timer, which then fires at once.
const MAX_DEADLINE_MS = 24 * 24 * 3600 * 1000;

/** Fills in the defaults, and refuses what could not work as the user means it. */
export function resolveConfig(options: BrokerOptions): Config {
  const config: Config = {
    ...options,
    inject: options.inject ?? [],
    trust: [...new Set(options.trust)],
    gate: [...new Set(options.gate)],
    dialect: options.dialect ?? 'auto',
    approveAll: options.approveAll === true,
    allowReads: options.allowReads === true,
    unattended: options.unattended === true,
    skills: options.skills === true,
    sandboxShell: options.sandboxShell === true,
    approveMcpSkills: options.approveMcpSkills === true,
    enforce: options.enforce ?? 'restrictions',
    confine: options.confine ?? false,
    remember: options.remember === true,
    fileCommands: options.fileCommands === true,
    scratchFiles: options.scratchFiles === true,
    logLevel: options.logLevel ?? 'info',
    config: options.config === undefined ? undefined : resolve(options.config),
    policy: options.policy === undefined ? undefined : resolve(options.policy),
    audit: options.audit === undefined ? undefined : resolve(options.audit),
    approvers: [...new Set([options.approver ?? []].flat())],
  };
  checkChoice('--dialect', config.dialect, DIALECT_CHOICES);
  checkChoice('--enforce', config.enforce, ENFORCE_CHOICES);
  checkChoice('--log-level', config.logLevel, LOG_LEVELS);
  checkChoice('confine', config.confine, [true, false, 'auto']);
  if (config.deadlineMs !== undefined && !(config.deadlineMs > 0 && config.deadlineMs <= MAX_DEADLINE_MS)) {
    throw new UsageError(`--deadline takes a time above zero and up to 24 days; got ${config.deadlineMs} ms`);
  }
  if (config.approveMcpSkills && !config.skills) throw new UsageError('--approve-mcp-skills needs --skills');
  for (const name of config.trust) checkServerName('--trust', name, config);
  for (const server of config.inject) checkInjected(server, config);
  for (const name of config.gate) checkNotOwn('--gate', name, config);
  return config;
}

/** Whether the broker adds its own MCP server to sessions. */
export function hasOwnServer(config: Config): boolean {
  return config.sandboxShell || (config.skills && config.gate.length > 0);
}

function checkChoice(option: string, given: unknown, choices: readonly unknown[]): void {
  if (!choices.includes(given)) throw new UsageError(`${option} takes one of ${choices.join(', ')}; got "${given}"`);
}

function checkInjected({ name, url, headers = {} }: InjectedServer, config: Config): void {
  checkServerName('--inject', name, config);
  if (config.inject.filter((other) => other.name === name).length > 1) {
    throw new UsageError(`--inject names the server "${name}" twice`);
  }
  // Neither the address nor a header is quoted back: both can hold a secret.
  if (!URL.canParse(url) || !/^https?:$/.test(new URL(url).protocol)) {
    throw new UsageError(`--inject ${name} needs a URL that starts with http:// or https://`);
  }
  for (const [header, value] of Object.entries(headers)) {
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(header) || /[\r\n\0]/.test(value)) {
      throw new UsageError(`a header for the server "${name}" has a character that HTTP does not allow`);
    }
  }
}

function checkServerName(flag: string, name: string, config: Config): void {
  if (!/^[\w-]+$/.test(name) || /^_|__|_$/.test(name)) {
    throw new UsageError(
      `${flag} takes a server name of letters, digits, "-" and single inner "_", since no other can be told from a tool's name; got "${name}"`,
    );
  }
  if (name === 'acp')
    throw new UsageError(`${flag} cannot take the name "acp": a Claude adapter serves its shell under it`);
  checkNotOwn(flag, name, config);
}

function checkNotOwn(flag: string, name: string, config: Config): void {
  if (name === OWN_SERVER && hasOwnServer(config)) {
    throw new UsageError(`${flag} cannot take the name "${OWN_SERVER}": the broker's own MCP server has it`);
  }
}
