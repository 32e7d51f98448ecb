import { isAbsolute } from 'node:path';
import type { OfferSource, Proposal, Proposals } from '../authorize/offers.js';
import type { Remembered, Ruling } from '../authorize/request.js';
import { messageOf } from '../common/errors.js';
import type { Log } from '../common/log.js';
import { printable } from '../common/printable.js';
import type { Action } from '../policy/action.js';
import type { CommandClass } from '../policy/effects.js';
import { splitRule } from '../policy/rules/rule.js';
import type { RememberedRules } from './remembered-rules.js';

/** By the start of a rule. The first that fits counts. */
const VERBS: readonly (readonly [RegExp, string])[] = [
  [/^Bash\(/, ''],
  [/^Read\(/, 'reading '],
  [/^Edit\(/, 'editing '],
  [/^Folder\(/, 'working in '],
  [/^WebFetch\(domain:localhost:/, 'connecting to '],
  [/^WebFetch\(/, 'fetching '],
  [/^Env\(/, 'giving commands the variable '],
  [/^Push\(/, 'pushing work branches to '],
  [/^PullRequest\(.*#/, 'work on pull request '],
  [/^PullRequest\(/, "work on the branch's pull request in "],
];
/** The inbox shows this much of an option without cutting it. */
const MAX_RULES_LENGTH = 3000;
const RISKS: Readonly<Partial<Record<CommandClass, string>>> = {
  publishes: 'it may push or publish',
  discards: 'it can discard work',
  rewrites: "it rewrites git's history",
  'inline-code': 'it runs inline or piped code',
  privileged: "it takes root's rights or prints credentials",
};

/** The rules that may be remembered for a ruling. A rule that was added for a restricted call would change nothing. */
export function offeredRules({ verdict, cause, offer = [] }: Ruling): readonly string[] {
  return verdict === 'ask' && (cause === 'default' || cause === 'wall') ? offer : [];
}

/** Puts the broker's two ways to remember in place of the agent's own "always allow". */
export function rememberOffers(remembered: RememberedRules, log: Log): OfferSource {
  return ({ action, session }, ruling) => {
    // The options of a question, such as whether to leave plan mode, are its answers and not permissions.
    if (action.kind === 'question' || !remembered.policyFor(session).settings.remember) return undefined;
    if (session === undefined || !isAbsolute(session.cwd)) return none("the session's folder is not known");
    const rules = offeredRules(ruling);
    if (rules.length === 0) return none(whyNoRule(action, ruling));
    if (rules.join().length > MAX_RULES_LENGTH) return none('its rules would be too long to read');

    const forSession = (): Remembered => {
      remembered.addForSession(session, rules);
      return { forSession: rules, forProject: [] };
    };
    const forProject = (): Remembered => {
      for (const [index, rule] of rules.entries()) {
        try {
          remembered.addForProject(session, [rule]);
        } catch (error) {
          const [fault, rest] = [messageOf(error), rules.slice(index)];
          log.warn({ cause: fault }, 'the rule could not be stored, so it holds only for this session');
          remembered.addForSession(session, rest);
          return { forSession: rest, forProject: rules.slice(0, index), fault };
        }
      }
      return { forSession: [], forProject: rules };
    };
    return { proposals: [proposal('session', rules, forSession), proposal('project', rules, forProject)] };
  };
}

function none(noOffer: string): Proposals {
  return { proposals: [], noOffer };
}

function whyNoRule(action: Action, { cause, parts = [] }: Ruling): string {
  if (cause === 'rule') return 'an ask rule matches, and that beats any remembered rule';
  if (parts.some(({ doubt }) => doubt !== undefined)) return 'a deny or ask rule may apply';
  if (action.kind === 'unknown') return 'the tool could not be identified';
  if (cause === 'wall') return 'only a rule that you write, and that names the file or the tool, approves this';
  if (action.kind === 'skill') return 'it loads a skill';
  const risk = parts
    .flatMap(({ verdict, classes = [] }) => (verdict === 'allow' ? [] : classes))
    .find((each) => RISKS[each]);
  if (risk) return RISKS[risk]!;
  if (cause !== 'default' || action.caveat !== undefined) return 'no rule can approve this call';
  return 'no narrow rule would cover all that it does';
}

/** The scope comes first, since a host may cut a long name short. */
function proposal(extent: 'session' | 'project', rules: readonly string[], accept: () => Remembered): Proposal {
  const name = printable(`In this ${extent}, allow ${rules.map(inWords).join(', ')}`);
  return {
    option: { optionId: `acp-broker:${extent}`, kind: 'allow_always', name },
    rules,
    inWords: rules.map(inWords),
    isLasting: extent === 'project',
    accept,
  };
}

/** `Bash(cargo test *)` reads as "cargo test *", and `Read(//opt/lib/**)` as "reading /opt/lib/**". */
function inWords(rule: string): string {
  const { specifier } = splitRule(rule);
  const verb = VERBS.find(([start]) => start.test(rule))?.[1];
  return verb === undefined || specifier === undefined ? rule : verb + specifier.replace(/^\/(?=\/)|^domain:/, '');
}
