// Takes an action apart, and says what each part does.
import type { Action } from '../action.js';
import { fileEffects, type FileUse, isChange, type Part } from '../effects.js';
import type { Areas } from '../files/areas.js';
import { Explorer, isExact, walkAll } from '../files/explorer.js';
import { isIgnoreFile } from '../files/ignore-files.js';
import { placeOf, resolve, TOO_MANY } from '../files/uses.js';
import { under } from '../paths.js';
import { programOf } from '../programs/index.js';
import { accesses } from '../programs/program.js';
import type { Situation } from '../scope.js';
import type { Knowledge } from '../shell/context.js';
import { realFolder } from '../shell/folders.js';
import { readScript } from '../shell/script.js';
import type { Folders, RedirectStep, Step } from '../shell/step.js';
import { describeCommand } from './command.js';
import { Resolver } from './values.js';

/** `endsIn` is where a command may leave its shell. */
export function describe(action: Action, areas: Areas): { parts: Part[]; endsIn: Folders } {
  const { situation } = areas;
  const { cwd, facts, explorer } = situation;
  const absolute = (path: string): string => (/^~(?:\/|$)/.test(path) ? facts.home + path.slice(1) : under(cwd, path));
  if (action.kind === 'shell') {
    const knowledge = { facts, programOf, matches: loopMatches(areas, new Explorer(facts)) };
    const { steps, endsIn } = readScript(action.command, absolute(action.cwd ?? cwd), knowledge);
    const line = { ...situation, steps };
    const parts = steps.map((step) => describeStep(step, line));
    if (!changesWhatIsSearched(parts)) return { parts, endsIn };
    const unsure = { ...line, facts: { ...facts, ignoresMayChange: true } };
    return { parts: steps.map((step) => describeStep(step, unsure)), endsIn };
  }
  if (action.kind !== 'read' && action.kind !== 'edit') {
    const name = action.kind === 'mcp' ? `mcp__${action.server}__${action.tool}` : (action.name ?? action.kind);
    const text = action.kind === 'fetch' ? action.url : name;
    return { parts: [{ kind: 'whole', text, effects: fileEffects([]) }], endsIn: [] };
  }
  const { kind, paths } = action;
  // An edit of a folder removes or moves the files inside too.
  const use = kind === 'edit' ? 'write' : 'read';
  const filter = action.kind === 'edit' || action.recursive ? walkAll(kind === 'read') : undefined;
  const filesOf = (path: string): FileUse[] => resolve([{ use, filter, path: absolute(path) }], cwd, explorer);
  const parts = paths.map((text) => ({ kind, text, effects: fileEffects(filesOf(text)) }));
  return { parts: parts.length > 0 ? parts : [{ kind, text: '', effects: fileEffects([noFile(kind)]) }], endsIn: [] };
}

/** As `echo '!.env' > .ignore && rg KEY` does. */
function changesWhatIsSearched(parts: readonly Part[]): boolean {
  const changesIgnores = (file: FileUse): boolean => isChange(file) && isIgnoreFile(file.place?.real ?? '');
  const searches = parts.some((part) => part.kind === 'command' && part.program === 'rg');
  return searches && parts.some(({ effects }) => effects.files.some(changesIgnores));
}

function describeStep(step: Step, situation: Situation): Part {
  if (step.kind === 'command') return describeCommand(step, situation);
  const { kind, text } = step;
  if (kind === 'opaque') return { kind, text, program: step.program, effects: fileEffects([], step.why) };
  return { kind, text, effects: fileEffects(redirectFiles(step, situation)) };
}

function redirectFiles({ kind, target, folders }: RedirectStep, situation: Situation): FileUse[] {
  const use = kind === 'edit' ? 'write' : 'read';
  return folders.flatMap((folder) => {
    const isComputed = target.unknown !== undefined;
    if (isComputed && (kind === 'edit' || folder === undefined)) return [noFile(kind)];
    const found = new Resolver(situation).valuesOf(target, folder ?? '/');
    if (found === undefined) return [isComputed ? noFile(kind) : { ...TOO_MANY, use }];
    // A plain sh matches no glob in a redirect.
    const paths = new Set([...(isComputed ? [] : [target.value]), ...found.args]);
    return resolve(accesses(use, [...paths]), folder, situation.explorer);
  });
}

function noFile(kind: 'read' | 'edit'): FileUse {
  return { use: kind === 'edit' ? 'write' : 'read', why: 'no-file' };
}

/** A loop is only written out over names that the session may see. */
function loopMatches(areas: Areas, explorer: Explorer): Knowledge['matches'] {
  const { facts } = explorer;
  return (word, folders) => {
    if (word.glob === undefined || !isExact(word.glob) || realFolder(folders, facts) === undefined) return undefined;
    const isVisible = (path: string): boolean => {
      const place = placeOf(path, folders[0], facts);
      return place !== undefined && areas.whyPlaceUnreadable(place, 'list') === undefined;
    };
    const found = explorer.expand([word], folders[0]);
    return found?.listed.every(isVisible) ? found.args : undefined;
  };
}
