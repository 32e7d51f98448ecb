// The words of a decision. They go into logs, so they quote rules and the names of programs, and never an argument.
import type { Decision } from './decision.js';
import type { Part } from './parts.js';
import { PROGRAMS } from './reads/programs/index.js';
import type { RuleSet } from './rules/rule-set.js';
import type { Rule } from './rules/rule.js';
import { gitCommandOf } from './shell/git-command.js';
import { wordsOf } from './shell/options.js';
import { toolCommandOf } from './shell/runners.js';
import { baseName, isLiteral, systemName } from './shell/step.js';

const HAS_SUBCOMMANDS =
  /^(?:git|gh|npm|pnpm|yarn|bun|deno|uv|pip3?|poetry|cargo|go|docker|kubectl|make|just|mise|brew)$/;
const SUBCOMMANDS = new Set(
  wordsOf(`add api apply blame branch build check checkout cherry-pick ci clean clippy clone comment commit compose config
    create deploy diff edit exec fetch fmt format get grep init install issue lint list log merge mod mv pr publish pull
    push rebase release remote remove repo reset restore revert review rm run show stash status switch sync tag test
    update vet view workflow worktree`),
);

export const UNPROVEN = 'not a proven read';

const GIT_WRITES =
  /^(?:add|am|apply|checkout|cherry-pick|clean|clone|commit|fetch|gc|init|merge|mv|pull|rebase|reset|restore|revert|rm|switch)$/;

/** Whether the proof of reads could have approved a part. For `npm test`, it is no help to hear why it did not. */
export function mayBeRead(part: Part): boolean {
  const words = part.kind === 'command' ? part.step.words : [];
  return (
    words[0] === undefined ||
    (PROGRAMS.has(systemName(words[0])) && !GIT_WRITES.test(gitCommandOf(words)?.subcommand ?? ''))
  );
}

/** Puts the name of a command, such as `git push`, before a reason. `count` is the number of parts in the action. */
export function about(part: Part, reason: string, count: number): string {
  // The proof's reasons speak for themselves when there is only one command.
  if (part.kind !== 'command' || (count === 1 && reason.startsWith(UNPROVEN))) return reason;
  const [first, ...args] = toolCommandOf(part.step.words).words;
  const name = first !== undefined && isLiteral(first) ? baseName(first) : '';
  if (!/^[\w.+[-]{1,24}$/.test(name)) return reason;
  const names = [name];
  for (const { value } of HAS_SUBCOMMANDS.test(name) ? args.slice(0, name === 'gh' ? 2 : 1) : []) {
    if (!SUBCOMMANDS.has(value)) break;
    names.push(value);
  }
  return `${names.join(' ')}: ${reason}`;
}

const MAX_EXCLUSIONS = 12;

/** If a `Read` rule restricts a search, this tells the model how to search past the guarded files. */
export function withSearchAdvice(decision: Decision, part: Part, { deny, ask }: RuleSet): Decision {
  const [program] = part.kind === 'command' ? part.step.words : [];
  if (program === undefined || !/^(?:[ef]?grep|rg)$/.test(baseName(program))) return decision;
  const guards = [...deny.all, ...ask.all].filter(({ matcher }) => matcher.kind === 'read');
  return guards.some(({ text }) => text === decision.rule?.text)
    ? { ...decision, advice: searchAdvice(guards) }
    : decision;
}

function searchAdvice(rules: readonly Rule[]): string {
  const names = rules.flatMap(({ text }) => {
    const segments = text.slice(text.indexOf('(') + 1, text.lastIndexOf(')')).split('/');
    return segments.findLast((segment) => !/^[*.~]*$/.test(segment)) ?? [];
  });
  const guarded = [...new Set(names)].slice(0, MAX_EXCLUSIONS);
  const rg = guarded.map((name) => `-g '!${name}'`).join(' ');
  const grep = guarded.map((name) => `--exclude='${name}' --exclude-dir='${name}'`).join(' ');
  return `A search that leaves out the guarded files passes: name narrower folders, or run \`rg ${rg} PATTERN\` or \`grep -r ${grep} PATTERN .\``;
}
