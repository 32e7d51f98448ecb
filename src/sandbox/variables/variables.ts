// Nothing tells when a program looks for a variable, so which ones a command needs is judged before it starts.
import { join } from 'node:path';
import type { Session } from '../../acp/session.js';
import { secretsIn } from '../../common/secret-values.js';
import type { FeatureContext } from '../../feature.js';
import type { Action } from '../../policy/action.js';
import { readRecord } from '../../workspace/worktree-records.js';
import { kindOf } from '../layout/command-kind.js';
import type { Environment } from '../layout/job.js';
import { knownSecrets } from '../planner/planner.js';
import { mustAsk } from '../must-ask.js';
import type { Command } from '../run/command.js';
import { valuesToMask } from '../secrets/opened-values.js';
import type { SandboxSettings } from '../settings.js';
import { isHarmless, mayBeNeeded } from './harmless.js';
import { Mentions } from './mentions.js';

const MAX_NAMED = 12;
const NPM_TOKEN = /^(\/\/[^\s@]+):_authToken\s*=\s*"?\$\{(\w+)\??\}/gm;
const NPM = /\b(p?np[mx]|yarn|bunx?|corepack|make)\b/;

export interface Given {
  /** What the command gets besides the harmless variables. */
  readonly names: readonly string[];
  /** Sentences for the model. */
  notes(hasFailed: boolean): string[];
}

/** The exported variables that one session's commands get, though they may hold a secret. */
export class Variables {
  /** A person's answers, which hold for the session. */
  readonly #answers: Map<string, Promise<boolean>> = new Map();
  readonly #forRegistry: Map<string, Promise<void>> = new Map();
  readonly #mentions: Mentions = new Mentions();
  readonly #masked: Set<string> = new Set();
  /** The variables that the model knows to be withheld. */
  readonly #told: Set<string> = new Set();

  constructor(
    private readonly authorizer: FeatureContext['authorizer'],
    private readonly session: Session,
    /** A login that a person approves is added to these. */
    private readonly settings: Pick<SandboxSettings, 'env' | 'logins'>,
  ) {}

  /** Asks for those that the command seems to need. `env` is what it would have had outside. */
  async givenTo(command: Pick<Command, 'text' | 'signal' | 'isInner'>, env: Environment, PATH: string): Promise<Given> {
    const { text, signal, isInner } = command;
    if (!isInner) await this.#askForRegistries(command, env);
    const settled = [...this.settings.env, ...this.settings.logins.map(({ variable }) => variable)];
    const doubtful = Object.entries(env)
      .filter(([name, value]) => value !== undefined && mayBeNeeded(name) && !isHarmless(name, value))
      .map(([name]) => name)
      .filter((name) => !settled.includes(name) && !this.#forRegistry.has(name))
      .toSorted();
    const runsProject = doubtful.length > 0 && !isInner && kindOf(text).runsProject;
    const ruled = await this.#rulings(doubtful);
    const open = doubtful.filter((name) => ruled.get(name) !== true);
    const inProject = runsProject ? await this.#mentions.among(open, this.session.cwd, PATH) : [];
    const wanted = isInner ? [] : open.filter((name) => isWanted(name, text, runsProject, inProject));
    for (const group of grouped(wanted.filter((name) => !ruled.has(name) && !this.#answers.has(name)))) {
      const answer = this.#ask(group, signal);
      for (const name of group) this.#answers.set(name, answer);
    }

    const names = [...this.settings.env];
    // A question about another command's variable does not hold this one up.
    const answerFor = (name: string): Promise<boolean | undefined> =>
      wanted.includes(name) ? Promise.resolve(this.#answers.get(name)) : Promise.race([this.#answers.get(name), false]);
    for (const name of doubtful) if (ruled.get(name) ?? (await answerFor(name))) names.push(name);
    for (const name of names) this.#mask(name, env[name] ?? '');
    const withheld = doubtful.filter((name) => !names.includes(name));
    return {
      names,
      notes: (hasFailed) => this.#notes(withheld, wanted, runsProject && (hasFailed || this.#mentions.mayHaveMissed)),
    };
  }

  /** A token that the project's `.npmrc` names stays outside. A command can write that file, so a person sees the address. */
  async #askForRegistries({ text, signal }: Pick<Command, 'text' | 'signal'>, env: Environment): Promise<void> {
    const settings = [...(readRecord(join(this.session.cwd, '.npmrc')) ?? '').matchAll(NPM_TOKEN)];
    const { env: given, logins } = this.settings;
    for (const [, place, variable = ''] of settings.length > 0 && NPM.test(text) ? settings : []) {
      const url = `https:${place}`;
      if (!env[variable] || !URL.canParse(url) || given.includes(variable)) continue;
      if (logins.some((login) => login.variable === variable)) continue;
      const ask = async (): Promise<void> => {
        const { verdict } = await this.authorizer.authorize(actionFor(variable), this.session, {
          entry: 'gate',
          signal,
          details: { title: `Add ${variable} to downloads from ${new URL(url).href}`, rawInput: { variable, url } },
          review: ({ ruling }) => mustAsk(ruling, "the project's .npmrc names it; commands do not get it", []),
        });
        if (verdict === 'allow') logins.push({ url, variable });
        if (verdict === 'cancelled') this.#forRegistry.delete(variable);
      };
      if (!this.#forRegistry.has(variable)) this.#forRegistry.set(variable, ask());
      await this.#forRegistry.get(variable);
    }
  }

  /** What the rules say of each name, if anything. `--approve-all` is for calls, and opens no secret. */
  async #rulings(names: readonly string[]): Promise<Map<string, boolean>> {
    if (!this.authorizer.policyFor(this.session).rules.some(({ text }) => /^Env\b/.test(text))) return new Map();
    const rulings = new Map<string, boolean>();
    for (const name of names) {
      const outcome = await this.authorizer.authorize(actionFor(name), this.session, { entry: 'dry' });
      const { verdict, cause } = outcome.verdict === 'pass' ? outcome.ruling : { verdict: 'deny', cause: 'rule' };
      if (cause === 'rule' && verdict !== 'ask') rulings.set(name, verdict === 'allow');
    }
    return rulings;
  }

  async #ask(names: readonly string[], signal: AbortSignal): Promise<boolean> {
    const { verdict } = await this.authorizer.authorize(actionFor(names[0]!), this.session, {
      entry: 'gate',
      signal,
      details: { title: `Give commands in the sandbox ${names.join(', ')}`, rawInput: { variables: names } },
      review: ({ ruling }) =>
        mustAsk(
          ruling,
          'an exported variable may hold a secret',
          names.map((name) => `Env(${name})`),
        ),
    });
    if (verdict === 'cancelled') for (const name of names) this.#answers.delete(name);
    return verdict === 'allow';
  }

  #mask(name: string, value: string): void {
    const setting = `${name}=${value}`;
    if (this.#masked.size === this.#masked.add(setting).size) return;
    knownSecrets.add([...secretsIn(setting), ...valuesToMask(setting)]);
  }

  /** Of those that nothing points to, the model hears once, when a command has failed or the search may have missed one. */
  #notes(withheld: readonly string[], wanted: readonly string[], mayHaveMissed: boolean): string[] {
    const refused = withheld.filter((name) => wanted.includes(name));
    const others = mayHaveMissed ? withheld.filter((name) => !wanted.includes(name) && !this.#told.has(name)) : [];
    for (const name of others) this.#told.add(name);
    const more = others.length > MAX_NAMED ? ` and ${others.length - MAX_NAMED} more` : '';
    return [
      refused.length > 0 &&
        `The command ran without ${refused.join(', ')}, which the user has exported and not allowed.`,
      others.length > 0 &&
        `These exported variables are withheld: ${others.slice(0, MAX_NAMED).join(', ')}${more}. If the command needs one, start it with ": $NAME;" and the user is asked.`,
    ].filter((note) => note !== false);
  }
}

function actionFor(subject: string): Action {
  return { kind: 'other', name: 'Env', subject, nameSource: 'gate', origin: { kind: 'unknown' } };
}

function isWanted(name: string, text: string, runsProject: boolean, inProject: readonly string[]): boolean {
  if (new RegExp(`\\$\\{?${name}\\b`).test(text)) return true;
  if (!runsProject || new RegExp(`(^|[\\s;&|(])${name}=`).test(text)) return false;
  // Libraries read these, so a project need not name them.
  const isUsual = name === 'DATABASE_URL' || (name.startsWith('PG') && /\b(psql|pg_\w+|(create|drop)db)\b/.test(text));
  return isUsual || inProject.includes(name) || new RegExp(`\\b${name}\\b`).test(text);
}

/** `DB_USER` and `DB_PASSWORD` are one question, and `GITHUB_TOKEN` is another. */
function grouped(names: readonly string[]): string[][] {
  const startOf = (name: string): string => /^(PG|[^_]+)/.exec(name)![0];
  return [...new Set(names.map(startOf))].map((start) => names.filter((name) => startOf(name) === start));
}
