// Puts the calls of recorded sessions through the broker's dry run, and counts what would have asked.
import { isAbsolute } from 'node:path';
import type { Session } from '../acp/session.js';
import type { Ruling } from '../authorize/request.js';
import { createDryRun, type DryRun } from '../broker/dry-run.js';
import { writtenPolicy } from '../broker/prepare.js';
import { messageOf, UsageError } from '../common/errors.js';
import { isFolder } from '../common/is-folder.js';
import { createLog } from '../common/log.js';
import type { Config } from '../config/config.js';
import type { Action } from '../policy/action.js';
import { isInside } from '../policy/paths.js';
import { projectOf } from '../remember/index.js';
import { actionOf, moved } from './actions.js';
import { type Block, blocksOf, toolFolders } from './blocked.js';
import { AcceptingPerson } from './person.js';
import type { RecordedCall } from './recorded-call.js';
import { type Cause, Causes, count, type Counts, noCounts, type Suggestion, Suggestions } from './tally.js';
import { readTranscript } from './transcripts.js';

/** The counts at its top are of commands and edits. */
export interface ReplayReport extends Counts {
  readonly promptsPer100: number;
  /** How many would have asked a person who accepts no offer to remember. */
  readonly promptsWithoutRemembering: number;
  readonly rememberedRules: number;
  /** How many are approved only because they would run in the sandbox. */
  readonly confined: number;
  /** How many of the prompts would come only as the command runs in the sandbox. */
  readonly blocked: number;
  /** Reads, searches, fetches and MCP tools. */
  readonly otherCalls: Counts;
  readonly sessions: number;
  /** Sessions whose folder is not on this machine. */
  readonly sessionsWithoutFolder: number;
  readonly lines: number;
  readonly unreadableLines: number;
  readonly causes: readonly Cause[];
  readonly suggestions: readonly Suggestion[];
}

export interface ReplayOptions {
  /** Judge every session as if it had run in this folder. */
  readonly cwd?: string | undefined;
  /** Hears of each command and edit. */
  readonly onCall?: (action: Action, ruling: Ruling) => void;
}

interface OpenSession {
  readonly key: string;
  /** Its folder, as the transcript has it. */
  readonly root: string;
  readonly dryRun: DryRun;
  readonly session: Session;
  readonly tools: ReturnType<typeof toolFolders>;
}

const MOST_SUGGESTIONS = 20;

export class Replay {
  readonly #config: Config;
  readonly #options: ReplayOptions;
  readonly #person: AcceptingPerson;
  readonly #seen: Set<string> = new Set();
  /** By session: its folder, as the transcript has it. */
  readonly #roots: Map<string, string> = new Map();
  readonly #withoutFolder: Set<string> = new Set();
  readonly #counts: Counts = noCounts();
  readonly #otherCalls: Counts = noCounts();
  readonly #causes: Causes = new Causes();
  readonly #suggestions: Suggestions = new Suggestions();
  readonly #totals = { lines: 0, unreadableLines: 0, savedByRemembering: 0, confined: 0, blocked: 0 };
  readonly #hosts: Set<string> = new Set();
  #open: OpenSession | undefined;

  constructor(config: Config, options: ReplayOptions) {
    this.#config = config;
    this.#options = options;
    this.#person = new AcceptingPerson(writtenPolicy(config, createLog(config.logLevel)), config.remember);
  }

  async add(file: string): Promise<void> {
    const lines = readTranscript(file);
    const unreadable = (error: unknown): never => {
      throw new UsageError(`cannot read ${file}: ${messageOf(error)}`);
    };
    for (let line; !(line = await lines.next().catch(unreadable)).done;) {
      this.#totals.lines++;
      if (line.value === undefined) this.#totals.unreadableLines++;
      for (const call of line.value ?? []) await this.#judge(call, file);
    }
  }

  report(): ReplayReport {
    const { calls, prompts } = this.#counts;
    const { savedByRemembering, ...totals } = this.#totals;
    return {
      ...this.#counts,
      promptsPer100: calls === 0 ? 0 : Math.round((1000 * prompts) / calls) / 10,
      promptsWithoutRemembering: prompts + savedByRemembering,
      rememberedRules: this.#person.rememberedRules,
      otherCalls: this.#otherCalls,
      sessions: this.#roots.size,
      sessionsWithoutFolder: this.#withoutFolder.size,
      ...totals,
      causes: this.#causes.list(),
      suggestions: this.#suggestions.best(MOST_SUGGESTIONS),
    };
  }

  async #judge(call: RecordedCall, file: string): Promise<void> {
    // A session that is resumed, forked or saved again repeats its earlier calls.
    if (call.id !== undefined && this.#seen.size === this.#seen.add(call.id).size) return;
    const recorded = actionOf(call);
    const isCounted = call.name === 'Bash' || recorded.kind === 'shell' || recorded.kind === 'edit';
    if (!isCounted && !['read', 'fetch', 'mcp'].includes(recorded.kind)) return;

    const { root, dryRun, session } = await this.#sessionOf(call, file);
    const action = root === session.cwd ? recorded : moved(recorded, root, session.cwd);
    // A transcript that names no branch is taken to be on none.
    session.recordedBranch = call.branch || 'HEAD';
    const ruling = await dryRun.rule(action, session);
    const block = ruling.verdict === 'allow' ? this.#blockOf(action, ruling) : undefined;
    count(isCounted ? this.#counts : this.#otherCalls, block ? 'ask' : ruling.verdict);
    // No offer is accepted for another call, or a prompt that a command needs would go uncounted.
    if (!isCounted) return;

    const needed = this.#person.rulesNeeded(ruling);
    this.#suggestions.add(needed);
    if (block) this.#totals.blocked++;
    else if (ruling.verdict === 'allow' && ruling.cause === 'confined') this.#totals.confined++;
    else if (ruling.verdict === 'allow' && needed.length > 0) this.#totals.savedByRemembering++;
    if (block || ruling.verdict === 'ask')
      this.#causes.add(action, block ?? ruling.parts?.find(({ verdict }) => verdict === 'ask') ?? ruling);
    this.#person.answer(ruling, session);
    this.#options.onCall?.(action, block ? { ...ruling, verdict: 'ask', reason: block.reason } : ruling);
  }

  /** The prompt that an approved command would still cost in the sandbox. A host costs one, and is then remembered. */
  #blockOf(action: Action, { reads = [] }: Ruling): Block | undefined {
    if (!this.#config.confine || action.kind !== 'shell') return undefined;
    const { key, session, dryRun, tools } = this.#open!;
    const asked = this.#config.remember ? projectOf(session.cwd) : key;
    const opened = { ...tools, read: [...tools.read, ...reads.map(({ path }) => path)] };
    const isNew = ({ host }: Block): boolean => !host || this.#hosts.size < this.#hosts.add(`${asked} ${host}`).size;
    return blocksOf(action, session, dryRun.policyFor(session), this.#config, opened).filter(isNew)[0];
  }

  /** Each session gets a broker of its own, so that one's `cd` has no bearing on the next. */
  async #sessionOf({ agent, session: key = '', cwd }: RecordedCall, file: string): Promise<OpenSession> {
    key ||= file;
    const known = this.#roots.get(key);
    const given = cwd !== undefined && isAbsolute(cwd) ? cwd : (known ?? this.#options.cwd ?? process.cwd());
    // Claude Code records where its shell is, which after a `cd` is a folder inside the session's.
    const root = known !== undefined && isInside(given, known) ? known : given;
    this.#roots.set(key, root);
    if (this.#open?.key === key && this.#open.root === root) return this.#open;

    const dryRun = await createDryRun(this.#config, this.#person.policies);
    const session = await dryRun.openSession(this.#options.cwd ?? root);
    session.shellReturns = agent === 'claude';
    if (!isFolder(session.cwd)) this.#withoutFolder.add(key);
    return (this.#open = { key, root, dryRun, session, tools: toolFolders(key, session.cwd, this.#config) });
  }
}
