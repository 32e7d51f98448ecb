import type { Part } from '../effects.js';
import type { RuleSet } from './rule-set.js';

const MAX_EXCLUSIONS = 12;

/** For a part that a `Read` rule has stopped. If it searches a folder, this tells the model how to search past it. */
export function searchAdvice({ kind, effects }: Part, { deny, ask }: RuleSet): string | undefined {
  if (kind !== 'command' || !effects.files.some((file) => file.place && file.filter && file.copied === undefined))
    return undefined;
  const names = [...deny.all, ...ask.all].flatMap(({ text, matcher }) => {
    const segments = matcher.kind === 'read' ? text.slice(text.indexOf('(') + 1, text.lastIndexOf(')')).split('/') : [];
    return segments.findLast((segment) => !/^[*.~]*$/.test(segment)) ?? [];
  });
  const guarded = [...new Set(names)].slice(0, MAX_EXCLUSIONS);
  const rg = guarded.map((name) => `-g '!${name}'`).join(' ');
  const grep = guarded.map((name) => `--exclude='${name}' --exclude-dir='${name}'`).join(' ');
  return `A search that leaves out the guarded files passes: name narrower folders, or run \`rg ${rg} PATTERN\` or \`grep -r ${grep} PATTERN .\``;
}
