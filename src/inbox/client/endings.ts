// How a request ended, in the words that the page, the commands and the MCP server all use.
import { shellQuote } from '../../common/shell-quote.js';
import type { Decided } from '../protocol.js';
import { MASK } from '../view/mask.js';

/** How a request ended. If the outcome is `unknown`, `by` says why nobody knows. */
export type Ended = Omit<Decided, 'outcome'> & { readonly outcome: Decided['outcome'] | 'unknown' };

/** A sentence about an ending, and the rules or commands that it speaks of. */
export interface Note {
  readonly text: string;
  readonly code: readonly string[];
  readonly isWarning?: boolean;
}

const OUTCOMES = { allow: 'Allowed', deny: 'Rejected', cancelled: 'Cancelled' } as const;
const UNKNOWN: ReadonlyMap<string, string> = new Map([
  ['broker-gone', 'Lost with its broker'],
  ['dismissed', 'Dismissed while out of reach'],
]);
const SCOPES: ReadonlyMap<string, string> = new Map([
  ['once', 'once'],
  ['always', 'always'],
  ['session', 'for the session'],
  ['project', 'for the project'],
]);
const ANSWERERS: ReadonlyMap<string, string> = new Map([
  ['inbox', 'in the inbox'],
  ['host', 'in the host'],
  ['embedder', 'by the host'],
  ['rule', 'by a new rule'],
  ['deadline', 'at the deadline'],
  ['session-cancel', 'with its turn'],
  ['turn-end', 'as its turn ended'],
  ['session-end', 'as its session ended'],
  ['agent-cancel', 'by the agent'],
  ['unattended', 'with nobody to ask'],
  ['host-error', 'as the host could not ask'],
  ['audit-failure', 'as the audit log failed'],
  ['host-exit', 'as the host ended'],
  ['agent-exit', 'as the agent ended'],
  ['shutdown', 'as the broker ended'],
]);

export function endingText({ outcome, by, scope = '' }: Ended): string {
  if (outcome === 'unknown') return UNKNOWN.get(by) ?? 'Ended, and its broker has not said how';
  // A rejection is for once unless it says otherwise, and a rule's answer for as long as the rule.
  const lasts = scope === 'once' && (outcome === 'deny' || by === 'rule') ? undefined : SCOPES.get(scope);
  return [OUTCOMES[outcome], lasts, ANSWERERS.get(by)].filter(Boolean).join(' ');
}

/** The rules that an ending came from or left behind, and how to be rid of them. */
export function endingNotes({ remembered, option, rule, cwd, machine }: Ended): Note[] {
  const { forSession = [], forProject = [], fault } = remembered ?? {};
  // A masked rule cannot be named to `forget`, so the person gets the command that lists it.
  const isMasked = forProject.some((each) => each.includes(MASK));
  const words = ['acp-broker', 'rules', ...(isMasked ? [] : ['forget', ...forProject]), ...(cwd ? ['--cwd', cwd] : [])];
  const forSessionText =
    fault === undefined
      ? 'Remembered until the session ends:'
      : `It holds for this session only, as it could not be stored for the project (${fault}).`;
  const notes = [
    { text: 'The rule:', code: rule === undefined ? [] : [rule] },
    {
      text: 'The agent keeps this answer, for as long as its option says:',
      code: option === undefined ? [] : [option],
    },
    { text: forSessionText, code: forSession, isWarning: fault !== undefined },
    { text: 'Remembered for the project:', code: forProject },
    {
      text: `To forget ${forProject.length === 1 ? 'it' : 'them'}${machine ? `, on ${machine}` : ''}:`,
      code: forProject.length === 0 ? [] : [words.map(shellQuote).join(' ')],
    },
  ];
  return notes.filter(({ code }) => code.length > 0);
}
