import { homedir } from 'node:os';
import { isAbsolute } from 'node:path';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import type { Session } from '../acp/session.js';
import { messageOf } from '../common/errors.js';
import type { JsonObject } from '../common/json.js';
import type { Config } from '../config/config.js';
import { socketFolder } from '../inbox/index.js';
import type { Gate, OwnTool } from '../gate/index.js';
import type { Action, Effect } from '../policy/action.js';
import type { Job } from './job.js';
import { findLinkedWorktree, type LinkedWorktree, realOrUndefined } from '../workspace/worktree-records.js';
import type { Feature, FeatureContext } from '../feature.js';
import { readCall, resultOf, RUN_SHELL } from './run-shell-tool.js';
import { checkSandbox } from './start-check.js';
import { runSandboxed, type ShellCall } from './run-command.js';

/** Gives each session a `run_shell` tool. Throws a `UsageError` where the sandbox cannot run. */
export async function load(_config: Config): Promise<(context: FeatureContext, gate: Gate) => Feature> {
  await checkSandbox();
  return (context, gate) => {
    gate.extend((session, gated) => gated.addTools([gated.guard(new SandboxShell(context, session))]));
    return {};
  };
}

class SandboxShell implements OwnTool {
  readonly definition: OwnTool['definition'] = RUN_SHELL;
  readonly allowReads: boolean = true;
  readonly #context: FeatureContext;
  readonly #session: Session;
  // Looked up once, before a command has had the chance to put a link in a folder's place.
  readonly #workspace: string | undefined;
  readonly #additional: readonly string[];
  readonly #worktree: LinkedWorktree | undefined;

  constructor(context: FeatureContext, session: Session) {
    this.#context = context;
    this.#session = session;
    this.#workspace = isAbsolute(session.cwd) ? realOrUndefined(session.cwd) : undefined;
    this.#additional = realPaths(session.additionalDirectories);
    this.#worktree = this.#workspace === undefined ? undefined : findLinkedWorktree(this.#workspace);
  }

  effect(args: JsonObject): Effect {
    return effectOf(readCall(args, this.#session.cwd));
  }

  async run(args: JsonObject, signal: AbortSignal): Promise<CallToolResult> {
    try {
      const call = readCall(args, this.#session.cwd);
      return resultOf(await runSandboxed(call, await this.#jobFor(call), signal), call);
    } catch (error) {
      return { content: [{ type: 'text', text: `The sandbox failed: ${messageOf(error)}` }], isError: true };
    }
  }

  async #jobFor(call: ShellCall): Promise<Omit<Job, 'scratch'>> {
    const [session, workspace, { config, sessions, authorizer }] = [this.#session, this.#workspace, this.#context];
    if (workspace === undefined) throw new Error("the session's cwd did not exist when the session opened");
    const action: Action = { ...effectOf(call), nameSource: 'gate', origin: { kind: 'unknown' } };
    const others = sessions.all().filter((other) => other !== session);
    return {
      workspace,
      folders: [workspace, ...this.#additional].filter((folder) => realOrUndefined(folder) === folder),
      writes: !(await authorizer.provesRead(action, session)),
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
