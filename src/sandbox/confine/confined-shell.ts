import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { Session } from '../../acp/session.js';
import { type Approval, explain } from '../../authorize/outcome.js';
import type { HookAnswer, HookedCommand } from '../../hooks/index.js';
import { OUTSIDE_MARK, underConfinement } from '../../policy/action.js';
import { realOrUndefined } from '../../workspace/worktree-records.js';
import type { Restriction } from '../layout/job.js';
import { isInsideAny } from '../paths.js';
import { removeFolder } from '../run/session-folder.js';
import { type Shell, shellOf } from '../run/shell.js';
import type { Sandbox } from '../sandbox.js';
import type { Sandboxes } from '../sandboxes.js';
import { Channel, type ClientRequest, tell } from '../channel/channel.js';
import { runOutsidePart } from '../outside/git-programs.js';
import { OutsideParts } from '../outside/outside-parts.js';
import { LAST_FOLDER, replacementFor } from './replacement.js';
import type { Replacements } from './replacements.js';
import { runUnconfined } from '../outside/unconfined.js';

const HOW_TO_ASK = `If the command must run outside the sandbox, run it again with "${OUTSIDE_MARK}" as its first line. That needs the user's approval.`;
/** `do` counts only where a loop has it, and not as a word of a commit message. */
const LOOP = /[;&)\n]\s*do\s|(^|[\s;&|(])(xargs|-exec)\s/;
/** Codex applies such a command itself, and cannot once it is replaced. */
const PATCH = /^\s*(cd\s[^\n]*&&\s*)?apply_?patch\b/;
const USE_PATCH_TOOL = 'apply_patch is not a command in the sandbox. Call the apply_patch tool with the same patch.';
const PLANNING = 'In plan mode the workspace is read-only.';
/** An approved command may never start, as when the agent's own rule denies it. Its channel goes after this many more. */
const MAX_IDLE_CHANNELS = 32;

/** What the agent's own settings say. */
export interface OwnRules {
  /** Its deny rules for paths. */
  denials(): Restriction[];
  mayAsk(): boolean;
}

/** Decides on the commands of one session's own shell, and replaces each with one that runs it in the sandbox. */
export class ConfinedShell {
  readonly #sandbox: Sandbox;
  #channels: Channel[] = [];

  constructor(
    private readonly session: Session,
    private readonly sandboxes: Sandboxes,
    private readonly replacements: Replacements,
    private readonly agent: string,
    private readonly own: OwnRules,
  ) {
    this.#sandbox = sandboxes.of(session);
  }

  async handle(call: HookedCommand): Promise<HookAnswer> {
    if (this.agent === 'codex' && PATCH.test(call.action.command)) return { kind: 'block', message: USE_PATCH_TOOL };
    const action = underConfinement(call.action, call.input.dangerouslyDisableSandbox === true);
    const isOutside = action.confinement === 'lifted';
    const outcome = await call.authorize(action, { restrictionsOnly: false });
    if (outcome.verdict === 'pass') throw new Error('the command was not decided');
    if (outcome.verdict !== 'allow') return { kind: 'block', message: explain(outcome) };

    // What runs outside could change things, so in plan mode the agent keeps its say.
    const skipPrompt = !call.planning || outcome.ruling.isConfined === true;
    if (isOutside && this.agent === 'claude') return { kind: 'replace', command: action.command, skipPrompt };
    const folder = this.#sandbox.newFolder();
    let start: () => void;
    const started = new Promise<void>((resolve) => (start = resolve));
    const channel = await Channel.open(folder, this.#sandbox.trustedPath(), (request) => {
      start();
      return isOutside ? this.#runOutside(action.command, request) : this.#runConfined(call, outcome, request, folder);
    });
    this.#keep(channel);
    const command = replacementFor(action.command, folder, this.agent);
    const onlyLooks = call.planning && skipPrompt && !this.own.mayAsk();
    this.replacements.add(this.session, call.toolCallId, { original: action.command, command, onlyLooks, started });
    return { kind: 'replace', command, skipPrompt };
  }

  close(): void {
    for (const channel of this.#channels.splice(0)) channel.close();
  }

  #keep(added: Channel): void {
    const stale = this.#channels.filter((channel) => !channel.isRunning).slice(0, -MAX_IDLE_CHANNELS);
    this.#channels = [...this.#channels.filter((channel) => !stale.includes(channel)), added];
    for (const channel of stale) {
      channel.close();
      void removeFolder(channel.folder);
    }
  }

  async #runConfined(
    call: HookedCommand,
    approval: Approval,
    request: ClientRequest,
    channel: string,
  ): Promise<number> {
    const { cwd, env } = request;
    const { folders: granted, reads, newWorktrees } = approval.ruling;
    const folders = [...this.#sandbox.folders, ...(granted ?? [])];
    const terms = {
      writes: !call.planning,
      restrictions: [...this.sandboxes.restrictionsFor(this.session, approval), ...this.own.denials()],
      readOnly: approval.readOnly,
      folders: granted,
      reads,
      newWorktrees,
      changes: approval.ruling.changes?.paths,
      env,
      ownTemp: false,
    };
    const outside = new OutsideParts(approval, {
      env,
      trustedPath: this.#sandbox.trustedPath(env),
      folders,
      repeats: LOOP.test(call.action.command),
      run: (program, streams) => runOutsidePart(program, streams, this.#sandbox, terms),
    });
    try {
      const ending = await this.#sandbox.run(
        { ...request, text: call.action.command, shell: this.#shell(request), keepsJobs: true },
        { ...terms, supply: (folder) => outside.supply(folder) },
      );
      const last = realOrUndefined(ending.cwd ?? cwd);
      symlinkSync(
        last !== undefined && isInsideAny(last, this.#sandbox.folders) ? last : cwd,
        join(channel, LAST_FOLDER),
      );
      const advice = ending.blocked.length === 0 ? [] : [call.planning ? PLANNING : HOW_TO_ASK];
      tell(request, [...ending.notes, ...ending.blocked.map((what) => `The sandbox blocked ${what}.`), ...advice]);
      return ending.code;
    } finally {
      outside.close();
    }
  }

  /** Through the broker, since Codex's own sandbox would otherwise hold what a person has let out. */
  #runOutside(command: string, request: ClientRequest): Promise<number> {
    const { path, args } = this.#shell(request);
    return runUnconfined({ path, args: [...args, command], cwd: request.cwd, env: request.env }, request);
  }

  #shell({ env }: ClientRequest): Shell {
    return shellOf(this.agent, env, this.#sandbox.trustedPath());
  }
}
