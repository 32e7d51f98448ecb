import { isAbsolute } from 'node:path';
import type { OfferSource, Proposal } from '../authorize/offers.js';
import type { Ruling } from '../authorize/request.js';
import { messageOf } from '../common/errors.js';
import type { Log } from '../common/log.js';
import { printable } from '../common/printable.js';
import { splitRule } from '../policy/rules/rule.js';
import type { RememberedRules } from './remembered-rules.js';

const VERBS: Readonly<Record<string, string>> = { Bash: '', Read: 'reading ', Edit: 'editing ', WebFetch: 'fetching ' };

/** The rules that may be remembered for a ruling. A rule that was added for a restricted call would change nothing. */
export function offeredRules({ verdict, cause, offer = [] }: Ruling): readonly string[] {
  return verdict === 'ask' && cause === 'default' ? offer : [];
}

/** Puts the broker's two ways to remember in place of the agent's own "always allow". */
export function rememberOffers(remembered: RememberedRules, log: Log): OfferSource {
  return ({ action, session }, ruling) => {
    // The options of a question, such as whether to leave plan mode, are its answers and not permissions.
    if (action.kind === 'question' || !remembered.policyFor(session).settings.remember) return undefined;
    const rules = offeredRules(ruling);
    if (session === undefined || !isAbsolute(session.cwd) || rules.length === 0) return [];

    const forSession = (): void => remembered.addForSession(session, rules);
    const forProject = (): void => {
      try {
        remembered.addForProject(session, rules);
      } catch (error) {
        log.warn({ cause: messageOf(error) }, 'the rule could not be stored, so it holds only for this session');
        forSession();
      }
    };
    return [proposal('session', rules, forSession), proposal('project', rules, forProject)];
  };
}

function proposal(extent: 'session' | 'project', rules: readonly string[], accept: () => void): Proposal {
  const name = printable(`Allow ${rules.map(inWords).join(', ')} in this ${extent}`);
  return { option: { optionId: `acp-broker:${extent}`, kind: 'allow_always', name }, accept };
}

/** `Bash(cargo test *)` reads as "cargo test *", and `Read(//opt/lib/**)` as "reading /opt/lib/**". */
function inWords(rule: string): string {
  const { tool, specifier } = splitRule(rule);
  const verb = VERBS[tool];
  return verb === undefined || specifier === undefined ? rule : verb + specifier.replace(/^\/(?=\/)|^domain:/, '');
}
