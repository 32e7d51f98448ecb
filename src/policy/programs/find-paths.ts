// Which paths `find` may print or hand to `-exec`. A test that is not understood may go either way.
import type { FileKind } from '../facts.js';
import type { Explorer } from '../files/explorer.js';
import { under } from '../paths.js';
import { matchesPieces } from '../wildcard.js';

/** A test, an action or an operator. */
export interface Term {
  readonly name: string;
  readonly value?: string;
}

export interface FindCommand {
  readonly starts: readonly string[];
  readonly terms: readonly Term[];
}

/** One file under an expression. The name and the kind of a starting point are left open. */
interface Visit {
  readonly path: string;
  readonly name?: string;
  readonly kind?: FileKind;
  mayAct?: boolean;
  isPruned?: boolean;
}

/** Gives `undefined` for "either". `surely` is false if find may not get this far in the expression. */
type Expression = (visit: Visit, surely: boolean) => boolean | undefined;

const ACTION = /^-(?:print0?|exec)$/;
const TYPES: Readonly<Record<string, FileKind>> = { f: 'file', d: 'directory', l: 'link' };

export function foundPaths({ starts, terms }: FindCommand, folder: string, explorer: Explorer): string[] | undefined {
  const depths = (name: string): number[] =>
    terms.filter((term) => term.name === name).map(({ value }) => Number(value));
  const [maxDepth = Infinity, ...moreMax] = depths('-maxdepth');
  const [minDepth = 0, ...moreMin] = depths('-mindepth');
  const expression = parse(terms);
  if (expression === undefined || moreMax.length + moreMin.length > 0 || Number.isNaN(maxDepth + minDepth))
    return undefined;
  const hasAction = terms.some(({ name }) => ACTION.test(name));
  const canPrune = !terms.some(({ name }) => name === '-depth');
  // After `src/`, BSD's find adds a second slash, so `-path` has two readings.
  if (starts.some((start) => start.endsWith('/')) && terms.some(({ name }) => /path$|wholename$/.test(name)))
    return undefined;

  const paths: string[] = [];
  const realOf = (path: string): string | undefined => explorer.facts.realPath(under(folder, path));
  const queue = starts.map((path) => ({ visit: { path } as Visit, depth: 0, real: realOf(path) }));
  for (const { visit, depth, real } of queue) {
    if (explorer.isLate()) return undefined;
    const result = depth < minDepth ? false : expression(visit, true);
    if (hasAction ? visit.mayAct : result !== false) paths.push(visit.path);
    if ((visit.kind ?? 'directory') !== 'directory' || depth >= maxDepth || (visit.isPruned && canPrune)) continue;
    const entries = explorer.list(real);
    if (entries === undefined) return undefined;
    for (const { name, kind } of entries) {
      const path = `${visit.path.replace(/\/$/, '')}/${name}`;
      queue.push({ visit: { path, name, kind }, depth: depth + 1, real: under(real!, name) });
    }
  }
  return paths;
}

function parse(terms: readonly Term[]): Expression | undefined {
  let position = 0;
  const take = (...names: string[]): boolean => names.includes(terms[position]?.name ?? '') && ++position > 0;
  const either = (): Expression | undefined => {
    const left = both();
    return left && take('-o', '-or') ? shortCircuit(left, either(), true) : left;
  };
  const both = (): Expression | undefined => {
    const left = single();
    if (left === undefined || /^(?:-o|-or|\))$/.test(terms[position]?.name ?? ')')) return left;
    take('-a', '-and');
    return shortCircuit(left, both(), false);
  };
  const single = (): Expression | undefined => {
    if (take('!', '-not')) return negated(single());
    if (!take('(')) return position < terms.length ? primary(terms[position++]!) : undefined;
    const inner = either();
    return take(')') ? inner : undefined;
  };
  const whole = terms.length === 0 ? (): boolean => true : terms.length > 200 ? undefined : either();
  return position === terms.length ? whole : undefined;
}

function negated(inner: Expression | undefined): Expression | undefined {
  if (inner === undefined) return undefined;
  return (visit, surely) => {
    const value = inner(visit, surely);
    return value === undefined ? undefined : !value;
  };
}

/** `-o` stops at a true left side, and `-a` at a false one. */
function shortCircuit(left: Expression, right: Expression | undefined, stopsAt: boolean): Expression | undefined {
  if (right === undefined) return undefined;
  return (visit, surely) => {
    const first = left(visit, surely);
    if (first === stopsAt) return first;
    const second = right(visit, surely && first !== undefined);
    return first !== undefined || second === stopsAt ? second : undefined;
  };
}

function primary({ name, value = '' }: Term): Expression {
  if (ACTION.test(name)) {
    return (visit) => {
      visit.mayAct = true;
      return name === '-exec' ? undefined : true;
    };
  }
  if (name === '-prune') {
    return (visit, surely) => {
      visit.isPruned ||= surely;
      return true;
    };
  }
  if (/^-(?:true|maxdepth|mindepth)$/.test(name)) return () => true;
  if (name === '-type') return ({ kind }) => (kind && Object.hasOwn(TYPES, value) ? kind === TYPES[value] : undefined);
  if (!/^-i?(?:name|path|wholename)$/.test(name) || /[?[\\]|[^ -~]/.test(value)) return () => undefined;
  const ignoresCase = name.startsWith('-i');
  const pieces = (ignoresCase ? value.toLowerCase() : value).split('*');
  return (visit) => {
    const text = /^-i?name$/.test(name) ? visit.name : visit.path;
    if (text === undefined || (ignoresCase && /[^ -~]/.test(text))) return undefined;
    return matchesPieces(pieces, ignoresCase ? text.toLowerCase() : text);
  };
}
