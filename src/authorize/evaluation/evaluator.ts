import { homedir } from 'node:os';
import type { Session } from '../../acp/session.js';
import type { Log } from '../../common/log.js';
import type { Action } from '../../policy/action.js';
import { decideByName } from '../../policy/conclude.js';
import type { Changes, Evaluation } from '../../policy/decision.js';
import { LIMITS } from '../../policy/limits.js';
import { examinesCalls, type Policy, touchesDisk } from '../../policy/policy.js';
import type { Scope } from '../../policy/scope.js';
import type { Call } from '../call.js';
import type { PolicySource } from '../policy-source.js';
import type { Job, runJob } from './job.js';
import { ShellFolders } from './shell-folders.js';
import { undecided } from './undecided.js';
import type { WorkerPool } from './worker-pool.js';

interface Engine {
  readonly runJob: typeof runJob;
  readonly pool: WorkerPool;
}

const ONLY_READS: Policy = { rules: [], settings: { allowReads: true, approveAll: false, ownFiles: [] } };

/** Gets the policy's decision: at once where that needs only names, and from a worker thread where it needs the disk. */
export class Evaluator {
  readonly #policies: PolicySource;
  readonly #log: Log;
  readonly #isInline: boolean;
  readonly #shellFolders: ShellFolders = new ShellFolders();
  readonly #withReads: WeakMap<Policy, Policy> = new WeakMap();
  #engine: Engine | undefined;
  #loading: Promise<Engine> | undefined;

  constructor(policies: PolicySource, log: Log, isInline: boolean) {
    this.#policies = policies;
    this.#log = log;
    this.#isInline = isInline;
  }

  /** Loads the parsers if the policy needs them. The plain relay never does, and so starts fast and stays small. */
  async start(): Promise<void> {
    if (examinesCalls(this.#policies.policyFor(undefined))) await this.#load();
  }

  evaluate(call: Call): Evaluation | Promise<Evaluation> {
    const policy = this.#policies.policyFor(call.session);
    const evaluation = this.#evaluateUnder(policy, call);
    if (!(evaluation instanceof Promise)) return evaluation;
    // A rule that was added meanwhile applies at once.
    return evaluation.then((result) =>
      this.#policies.policyFor(call.session) === policy ? result : this.evaluate(call),
    );
  }

  async provesRead(action: Action, session: Session): Promise<boolean> {
    return (await this.#run(action, session, ONLY_READS)).decision.cause === 'allow-reads';
  }

  async changesOf(action: Action, session: Session): Promise<Changes | undefined> {
    return (await this.#run(action, session, ONLY_READS)).decision.changes;
  }

  close(): void {
    void this.#loading?.then(({ pool }) => pool.close());
  }

  #evaluateUnder(given: Policy, { action, session, request }: Call): Evaluation | Promise<Evaluation> {
    const policy = request.allowReads ? this.#allowingReads(given) : given;
    const run = (each: Action): Evaluation | Promise<Evaluation> => this.#run(each, session, policy);
    if (!request.aliases?.length) return run(action);
    return Promise.all([action, ...request.aliases].map(run)).then(
      (all) =>
        all.find(({ decision }) => decision.verdict === 'deny') ??
        all.findLast(({ isRestricted }) => isRestricted) ??
        all[0]!,
    );
  }

  #run(action: Action, scope: Scope | undefined, policy: Policy): Evaluation | Promise<Evaluation> {
    const isByName = !examinesCalls(policy) && !(action.kind === 'shell' && action.confinement);
    if (isByName) return decideByName(action, scope, policy.settings.approveAll);
    if (this.#engine === undefined) return this.#load().then(() => this.#run(action, scope, policy));
    const { runJob, pool } = this.#engine;
    const [home, deadline] = [homedir(), Date.now() + LIMITS.decisionMs];
    if (!touchesDisk(action)) return runJob({ action, scope, home, deadline }, policy);

    const job: Job = { action, scope: scope && this.#asData(scope), home, deadline };
    const noted = (result: Evaluation): Evaluation => (scope ? this.#shellFolders.note(scope.cwd, result) : result);
    if (this.#isInline) return noted(runJob(job, policy));
    return pool.run(job, policy).then(noted, () => undecided('no thread could be started for its evaluation'));
  }

  #load(): Promise<Engine> {
    return (this.#loading ??= Promise.all([import('./job.js'), import('./worker-pool.js')]).then(
      ([{ runJob }, { WorkerPool }]) => (this.#engine = { runJob, pool: new WorkerPool(this.#log) }),
    ));
  }

  #allowingReads(policy: Policy): Policy {
    if (policy.settings.allowReads) return policy;
    const known = this.#withReads.get(policy) ?? { ...policy, settings: { ...policy.settings, allowReads: true } };
    this.#withReads.set(policy, known);
    return known;
  }

  /** A session holds more than its scope, such as its servers' headers. Only the scope is copied to a thread. */
  #asData(scope: Scope): Scope {
    const { cwd, additionalDirectories, addedFolders, injected, readGrants, shellReturns, isDiskForeign } = scope;
    const folders = { cwd, additionalDirectories, addedFolders, shellFolders: this.#shellFolders.of(cwd) };
    return { ...folders, injected, readGrants, shellReturns, isDiskForeign, recordedBranch: scope.recordedBranch };
  }
}
