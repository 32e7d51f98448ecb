import { homedir } from 'node:os';
import { isAbsolute } from 'node:path';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import type { Session } from '../acp/session.js';
import type { Ruling } from '../authorize/request.js';
import { messageOf } from '../common/errors.js';
import type { JsonObject } from '../common/json.js';
import type { Config } from '../config/config.js';
import { socketFolder } from '../inbox/socket/folder.js';
import type { OwnTool } from '../gate/own-tool.js';
import type { Action, Effect } from '../policy/action.js';
import type { Job } from './job.js';
import { findLinkedWorktree, type LinkedWorktree, realOrUndefined } from '../workspace/worktree-records.js';
import type { Core } from '../broker/core.js';
import { createJudge, type Judge } from '../broker/judge.js';
import { readCall, resultOf, RUN_SHELL } from './run-shell-tool.js';
import { checkSandbox } from './start-check.js';
import { runSandboxed, type ShellCall } from './run-command.js';

interface Judges {
  /** The policy with proven reads allowed. It judges this tool alone, never the agent's own shell. */
  readonly policy: Judge;
  /** Allows proven reads and nothing else. */
  readonly proof: Judge;
}

/** Gives the maker of a session's `run_shell` tool. Throws a `UsageError` where the sandbox cannot run. */
export async function loadSandboxShell(config: Config): Promise<(core: Core, session: Session) => OwnTool> {
  const [policy, proof] = await Promise.all([
    createJudge({ ...config, allowReads: true }),
    createJudge({ approveAll: false, allowReads: true }),
    checkSandbox(),
  ]);
  return (core, session) => new SandboxShell(core, session, { policy, proof });
}

class SandboxShell implements OwnTool {
  readonly definition: OwnTool['definition'] = RUN_SHELL;
  readonly #core: Core;
  readonly #session: Session;
  readonly #judges: Judges;
  // Looked up once, before a command has had the chance to put a link in a folder's place.
  readonly #workspace: string | undefined;
  readonly #additional: readonly string[];
  readonly #worktree: LinkedWorktree | undefined;

  constructor(core: Core, session: Session, judges: Judges) {
    this.#core = core;
    this.#session = session;
    this.#judges = judges;
    this.#workspace = isAbsolute(session.cwd) ? realOrUndefined(session.cwd) : undefined;
    this.#additional = realPaths(session.additionalDirectories);
    this.#worktree = this.#workspace === undefined ? undefined : findLinkedWorktree(this.#workspace);
  }

  effect(args: JsonObject): Effect {
    return effectOf(readCall(args, this.#session.cwd));
  }

  decide(action: Action): Ruling {
    return this.#judges.policy.decide(action, this.#session.suspended ? undefined : this.#session);
  }

  async run(args: JsonObject, signal: AbortSignal): Promise<CallToolResult> {
    try {
      const call = readCall(args, this.#session.cwd);
      return resultOf(await runSandboxed(call, this.#jobFor(call), signal), call);
    } catch (error) {
      return { content: [{ type: 'text', text: `The sandbox failed: ${messageOf(error)}` }], isError: true };
    }
  }

  #jobFor(call: ShellCall): Omit<Job, 'scratch'> {
    const [session, workspace, { config, sessions }] = [this.#session, this.#workspace, this.#core];
    if (workspace === undefined) throw new Error("the session's cwd did not exist when the session opened");
    const action: Action = { ...effectOf(call), nameSource: 'gate', origin: { kind: 'unknown' } };
    const others = [...sessions.values()].filter((other) => other !== session);
    return {
      workspace,
      folders: [workspace, ...this.#additional].filter((folder) => realOrUndefined(folder) === folder),
      writes: this.#judges.proof.decide(action, session).verdict !== 'allow',
      grants: session.readGrants.map(({ path, except }) => ({ path, except })),
      spellings: [session.cwd, ...session.additionalDirectories],
      worktree: this.#worktree,
      foreign: realPaths(others.flatMap(rootsOf)),
      guarded: [config.policy, config.audit].filter((path) => path !== undefined),
      sealed: [realOrUndefined(socketFolder()) ?? socketFolder()],
      env: process.env,
      home: homedir(),
    };
  }
}

function effectOf({ command, cwd }: ShellCall): Effect {
  return { kind: 'shell', command, cwd };
}

function rootsOf({ cwd, additionalDirectories, readGrants }: Session): string[] {
  return [cwd, ...additionalDirectories, ...readGrants.map(({ path }) => path)];
}

function realPaths(paths: readonly string[]): string[] {
  return paths.filter(isAbsolute).flatMap((path) => realOrUndefined(path) ?? []);
}
