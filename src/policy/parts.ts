import type { Action } from './action.js';
import { namedFiles, takesFoldersAlong } from './command-files.js';
import type { Facts } from './facts.js';
import { filesInside, TOO_MANY, useOf, usesOfAccess, type FileUse } from './file-uses.js';
import { under } from './paths.js';
import { plainSieve } from './reads/access.js';
import { commandReads, expand, isExact } from './reads/command-reads.js';
import { Resolver } from './reads/computed/values.js';
import { Explorer } from './reads/explorer.js';
import type { Roots } from './reads/roots.js';
import type { Setting } from './shell/commands.js';
import { readScript } from './shell/script.js';
import type { CommandStep, RedirectStep, Step } from './shell/step.js';
import { unnamedFiles, type CopiedFile } from './unnamed-files/index.js';

/** A piece of an action that is judged by itself: a command, a redirect or a file. */
export type Part =
  | { readonly kind: 'command'; readonly text: string; readonly step: CommandStep }
  | { readonly kind: 'read' | 'edit'; readonly text: string; uses(explorer: Explorer): Iterable<FileUse> }
  | { readonly kind: 'opaque'; readonly text: string; readonly why: string }
  /** An action that is judged by its name or its address alone. */
  | { readonly kind: 'whole'; readonly text: string };

export function partsOf(action: Action, cwd: string, facts: Facts, roots: Roots): readonly Part[] {
  const absolute = (path: string): string =>
    under(
      cwd,
      path.replace(/^~(?=\/|$)/, () => facts.home),
    );
  switch (action.kind) {
    case 'shell': {
      const { steps } = readScript(action.command, absolute(action.cwd ?? cwd), facts, loopMatches(facts, roots));
      return steps.length > 0
        ? steps.map((step) => partOfStep(step, facts.realPath(cwd) ?? cwd))
        : [{ kind: 'opaque', text: action.command, why: 'it holds no command' }];
    }
    case 'read':
    case 'edit': {
      if (action.paths.length === 0) return [{ kind: action.kind, text: '', uses: () => [unknownFile(action.kind)] }];
      const sieve = action.kind === 'read' && action.recursive ? { sieve: plainSieve(true) } : {};
      return action.paths.map((text) => ({
        kind: action.kind,
        text,
        uses: (explorer) =>
          action.kind === 'edit'
            ? editUses(absolute(text), explorer)
            : usesOfAccess({ path: absolute(text), depth: 'content', ...sieve }, cwd, explorer),
      }));
    }
    case 'fetch':
      return [{ kind: 'whole', text: action.url }];
    case 'mcp':
      return [{ kind: 'whole', text: `mcp__${action.server}__${action.tool}` }];
    default:
      return [{ kind: 'whole', text: action.name ?? action.kind }];
  }
}

/** All the files that a part is seen to touch. */
export function* usesOf(part: Part, workspace: string, explorer: Explorer): Generator<FileUse | CopiedFile> {
  if (part.kind === 'read' || part.kind === 'edit') yield* part.uses(explorer);
  if (part.kind !== 'command' || part.step.role === 'wrapper') return;
  for (const found of commandReads(part.step, workspace, explorer)) {
    yield found;
    if (found.use !== 'unproven') continue;
    const named = [...namedFiles(part.step, explorer)];
    yield* named;
    yield* unnamedFiles(part.step, explorer);
    if (takesFoldersAlong(part.step)) for (const each of named) yield* filesInside(each, 'mention', explorer);
  }
}

function* editUses(path: string, explorer: Explorer): Generator<FileUse> {
  const found = useOf('edit', path, '/', explorer);
  yield found;
  yield* filesInside(found, 'edit', explorer);
}

function partOfStep(step: Step, workspace: string): Part {
  if (step.kind === 'opaque') return step;
  if (step.kind === 'command') return { kind: 'command', text: step.text, step };
  return { kind: step.kind, text: step.text, uses: (explorer) => redirectUses(step, workspace, explorer) };
}

function redirectUses({ kind, target, folders }: RedirectStep, workspace: string, explorer: Explorer): FileUse[] {
  return folders.flatMap((folder) => {
    if (target.unknown !== undefined) {
      const isResolvable = kind === 'read' && folder !== undefined;
      const values = isResolvable ? new Resolver(workspace, explorer).valuesOf(target, folder) : undefined;
      return values?.args.map((path) => useOf('content', path, folder, explorer)) ?? [unknownFile(kind)];
    }
    const paths = expand([target], folder ?? '/', explorer)?.args;
    if (paths === undefined) return [{ use: 'unknown', edits: kind === 'edit', why: TOO_MANY }];
    // A plain sh matches no glob in a redirect.
    return [...new Set([target.value, ...paths])].map((path) =>
      useOf(kind === 'edit' ? 'edit' : 'content', path, folder, explorer),
    );
  });
}

function unknownFile(kind: 'read' | 'edit'): FileUse {
  return { use: 'unknown', edits: kind === 'edit', why: 'it does not say which file' };
}

/** A loop is only written out over names that the session may see. */
function loopMatches(facts: Facts, roots: Roots): Setting['matches'] {
  const explorer = new Explorer(facts);
  return (word, [folder, ...others]) => {
    if (word.glob === undefined || !isExact(word.glob) || folder === undefined) return undefined;
    if (others.some((other) => other === undefined || facts.realPath(other) !== facts.realPath(folder)))
      return undefined;
    const expanded = expand([word], folder, explorer);
    const seen = [
      ...(expanded?.listed ?? []),
      ...(expanded?.matched ?? []).map((match) => match.slice(0, match.lastIndexOf('/') + 1)),
    ];
    const isVisible = (path: string): boolean => {
      const found = useOf('name', path, folder, explorer);
      return 'place' in found && roots.refusal(found.place, 'name') === undefined;
    };
    return seen.every(isVisible) ? expanded?.args : undefined;
  };
}
