import type { Session } from '../acp/session.js';
import type { Approval } from '../authorize/outcome.js';
import { stringAt } from '../common/json.js';
import { forLogs } from '../config/remembered-location.js';
import type { FeatureContext } from '../feature.js';
import { socketFolder } from '../inbox/index.js';
import type { Policy } from '../policy/policy.js';
import type { Job, Restriction } from './layout/job.js';
import { HostAnswers } from './network/host-answers.js';
import { localPorts } from './network/local-addresses.js';
import { realPaths } from './paths.js';
import { Sandbox, type SandboxParts } from './sandbox.js';
import { brokerFolders, mayHoldSecrets, settingsOf } from './settings.js';
import { Variables } from './variables/variables.js';
import { personOf } from './watch/questions.js';

/** The sandboxes of a broker's sessions. */
export class Sandboxes {
  readonly #context: FeatureContext;
  readonly #open: Map<Session, { sandbox: Sandbox; hosts: HostAnswers }> = new Map();
  readonly #closing: Set<Promise<void>> = new Set();
  /** The ports of the MCP servers, the bus and the webhook on this machine. */
  readonly #reserved: Set<number> = new Set();

  constructor(context: FeatureContext) {
    this.#context = context;
    context.authorizer.addReview((call) => {
      const files = this.#open.get(call.session)?.sandbox.files;
      return files?.review(call, context.authorizer.policyFor(call.session).settings.scratchFiles === true);
    });
  }

  open(session: Session): void {
    const { config, authorizer, sessions } = this.#context;
    const hosts = new HostAnswers(authorizer, session, (port) => this.#reserved.has(port));
    const servers = [...session.hostServers, ...config.inject].map((server) => stringAt(server, 'url'));
    for (const port of localPorts([...servers, config.bus, config.webhook?.url])) this.#reserved.add(port);
    const settings = settingsOf(config);
    const sandbox = new Sandbox({
      scope: session,
      settings,
      hasCaches: true,
      hidesSkills: config.skills,
      person: personOf(this.#context, session),
      judge: hosts,
      variables: new Variables(authorizer, session, settings),
      foreignRoots: () => realPaths(sessions.all().flatMap((other) => (other === session ? [] : rootsOf(other)))),
      ...partsFrom(() => authorizer.policyFor(session)),
    });
    this.#open.set(session, { sandbox, hosts });
  }

  of(session: Session): Sandbox {
    const open = this.#open.get(session);
    if (open === undefined) throw new Error('the session has closed');
    return open.sandbox;
  }

  /** The rules for the kernel to hold while an approved command runs: all but the ask rules that it was asked under. */
  restrictionsFor(session: Session, { ruling }: Approval): Restriction[] {
    const answered = [ruling, ...(ruling.parts ?? [])].flatMap(({ rule }) => rule?.text ?? []);
    const { rules } = this.#context.authorizer.policyFor(session, ruling);
    return rules.filter(
      ({ verdict, text, original = text }) => verdict === 'deny' || (verdict === 'ask' && !answered.includes(original)),
    );
  }

  turnEnded(session: Session): void {
    this.#open.get(session)?.hosts.turnEnded();
  }

  close(session: Session): void {
    const closed = this.#open.get(session)?.sandbox.close();
    this.#open.delete(session);
    if (closed === undefined) return;
    this.#closing.add(closed);
    void closed.then(() => this.#closing.delete(closed));
  }

  async closeAll(): Promise<void> {
    for (const session of this.#open.keys()) this.close(session);
    await Promise.all(this.#closing);
  }
}

/** What a sandbox takes from its session's policy, which can change between commands. */
export function partsFrom(policy: () => Policy): Pick<SandboxParts, 'allowances' | 'remembered' | 'ownFiles'> {
  return {
    allowances: () =>
      policy().rules.filter((rule) => rule.verdict === 'allow' && !rule.routineOnly && !rule.text.startsWith('Bash')),
    // Only a remembered rule is kept out of logs.
    remembered: () =>
      policy()
        .rules.filter((rule) => forLogs(rule) !== rule)
        .map(({ text }) => text),
    ownFiles(): Pick<Job, 'guarded' | 'sealed'> {
      const guarded = policy().settings.ownFiles;
      return { guarded, sealed: [socketFolder(), ...brokerFolders(), ...guarded.filter(mayHoldSecrets)] };
    },
  };
}

function rootsOf({ cwd, additionalDirectories, addedFolders, readGrants }: Session): string[] {
  return [cwd, ...additionalDirectories, ...addedFolders, ...readGrants.map(({ path }) => path)];
}
