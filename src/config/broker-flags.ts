import { UsageError } from '../common/errors.js';
import { LOG_LEVELS, type LogLevel } from '../common/log.js';
import {
  type Config,
  DIALECT_CHOICES,
  type DialectChoice,
  type Enforce,
  type InjectedServer,
  resolveConfig,
} from './config.js';
import { type FlagTable, type FlagValues, HELP_FLAG } from './flags.js';

export const BROKER_FLAGS = {
  inject: { value: 'NAME=URL', repeatable: true, help: 'Add this MCP server to every session, and approve its tools' },
  'inject-header': {
    value: 'NAME=HEADER:VAR',
    repeatable: true,
    help: 'Send that server HEADER, with the value of the environment variable VAR',
  },
  trust: { value: 'NAME', repeatable: true, help: 'Approve the tools of the loopback server that the host injects' },
  policy: { value: 'FILE', help: 'Apply the allow, ask and deny rules of this YAML or JSON file' },
  'allow-reads': { help: "Approve file reads and provably read-only commands inside the session's roots" },
  'approve-all': { help: 'Approve every tool request once; plans, mode switches and questions still wait' },
  enforce: {
    value: 'WHAT',
    help: 'What holds for calls that the agent does not ask about: restrictions (default), all or off',
  },
  confine: { help: "Run the agent's own shell commands in a sandbox, with no prompt" },
  gate: { value: 'NAME', repeatable: true, help: "Put this MCP server behind the broker's gate" },
  skills: { help: 'Offer local skills as commands, and the skills of gated servers' },
  'approve-mcp-skills': { help: 'Let the model load the skills of gated servers without asking' },
  'sandbox-shell': { help: 'Give the agent a run_shell tool that runs in a sandbox' },
  unattended: { help: 'Never ask the host: reject what would wait, unless --approver is set' },
  approver: { value: 'PUBLIC_KEY', repeatable: true, help: 'Take answers signed with this key from the inbox' },
  bus: { value: 'URL', help: 'Carry the inbox over this NATS server too' },
  deadline: { value: 'DURATION', help: 'Reject what nobody has answered after this long (500ms, 30s, 10m)' },
  audit: { value: 'FILE', help: 'Append a JSON line for each decision and each answer' },
  dialect: { value: 'NAME', help: `How the agent names its tools: ${DIALECT_CHOICES.join(', ')}` },
  'log-level': { value: 'LEVEL', help: `What goes to stderr: ${LOG_LEVELS.join(', ')} (default: info)` },
  ...HELP_FLAG,
} as const satisfies FlagTable;

export type BrokerFlags = FlagValues<typeof BROKER_FLAGS>;
type Environment = Readonly<Record<string, string | undefined>>;

export function configFromFlags(flags: BrokerFlags, env: Environment): Config {
  return resolveConfig({
    inject: readInjected(flags, env),
    trust: flags.trust,
    gate: flags.gate,
    dialect: flags.dialect as DialectChoice | undefined,
    approveAll: flags['approve-all'],
    allowReads: flags['allow-reads'],
    unattended: flags.unattended,
    skills: flags.skills,
    sandboxShell: flags['sandbox-shell'],
    approveMcpSkills: flags['approve-mcp-skills'],
    policy: flags.policy,
    audit: flags.audit,
    approver: flags.approver,
    bus: flags.bus,
    enforce: flags.enforce as Enforce | undefined,
    confine: flags.confine,
    deadlineMs: flags.deadline === undefined ? undefined : readDuration('--deadline', flags.deadline),
  });
}

export function logLevelFromFlags(flags: BrokerFlags): LogLevel {
  const given = flags['log-level'] ?? 'info';
  const level = LOG_LEVELS.find((known) => known === given);
  if (level === undefined) throw new UsageError(`--log-level takes one of ${LOG_LEVELS.join(', ')}; got "${given}"`);
  return level;
}

/** The environment without the variables that hold headers: the agent's shell has no use for them. */
export function withoutHeaderVariables(flags: BrokerFlags, env: Environment): Environment {
  const secret = (flags['inject-header'] ?? []).map((text) => readHeader(text).variable);
  return Object.fromEntries(Object.entries(env).filter(([name]) => !secret.includes(name)));
}

function readInjected(flags: BrokerFlags, env: Environment): InjectedServer[] {
  const servers = (flags.inject ?? []).map((text) => {
    const [, name, url] = /^([^=:/]*)=(.*)$/s.exec(text) ?? [];
    if (name === undefined || url === undefined) {
      throw new UsageError('--inject takes NAME=URL, such as tasks=http://127.0.0.1:8080/mcp');
    }
    return { name, url, headers: {} as Record<string, string> };
  });
  for (const { server, header, variable } of (flags['inject-header'] ?? []).map(readHeader)) {
    const target = servers.find(({ name }) => name === server);
    if (target === undefined)
      throw new UsageError(`--inject-header names the server "${server}", which no --inject adds`);
    const value = env[variable]?.trim();
    if (!value)
      throw new UsageError(
        `--inject-header ${server}=${header}: the environment variable named after the colon is not set`,
      );
    target.headers[header] = value;
  }
  return servers;
}

function readHeader(text: string): { server: string; header: string; variable: string } {
  const [, server, header, variable] = /^([^=]+)=([^:]+):([A-Za-z_]\w*)$/.exec(text) ?? [];
  if (server === undefined || header === undefined || variable === undefined) {
    throw new UsageError(
      '--inject-header takes NAME=HEADER:VAR, where VAR is the environment variable that holds the value',
    );
  }
  return { server, header, variable };
}

const MILLISECONDS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

export function readDuration(flag: string, text: string): number {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?)(ms|s|m|h)$/.exec(text) ?? [];
  const scale = MILLISECONDS[unit];
  if (scale === undefined) throw new UsageError(`${flag} takes a duration such as 500ms, 30s or 10m; got "${text}"`);
  return Math.ceil(Number(amount) * scale);
}
