// What asks in every mode and with no rule that says so: a credential, a protected file, a write outside the session's
// folders, and a tool whose reach is not known. The sandbox holds the same walls for the commands that it confines.
import type { Action } from './action.js';
import { isCredential } from './credentials.js';
import { type FileUse, isChange, type Part } from './effects.js';
import { type Areas, holdsLogin, holdsNoSecret } from './files/areas.js';
import { Explorer, type WalkFilter, walkAll } from './files/explorer.js';
import { isAgentsNote, isTemporary } from './files/scratch.js';
import { eachFile } from './files/uses.js';
import { FolderNeeds } from './folders/needs.js';
import { type Finding, isConfined } from './judge.js';
import { type Place, segmentsOf, spellings } from './paths.js';
import type { Code } from './reasons.js';
import { rootOf } from './scope.js';

type KnownFile = Extract<FileUse, { place: Place }>;

/** Their keys are the fixtures of published packages, and they hold most of a workspace's files. */
const LIBRARIES = ['node_modules', 'site-packages'];
const STREAM = /^\/dev\/(?:null|stdout|stderr|tty|fd\/\d+)$/;

/** Why a tool could get round the rules and the walls, unless an allow rule names it. A remembered one will do for a new tool. */
export function reachOfTool(action: Action, { verdict, rule }: Finding): Code | undefined {
  const reach = action.kind === 'other' ? action.reach : undefined;
  const isLifted = reach && verdict === 'allow' && (!rule?.routineOnly || reach === 'new-tool');
  return isLifted ? undefined : reach;
}

/** Holds the walls against the parts of one action. */
export class Walls {
  private readonly forReads: Explorer;
  private readonly forChanges: Explorer;

  constructor(
    private readonly action: Action,
    private readonly areas: Areas,
  ) {
    const { facts } = areas.situation;
    this.forChanges = new Explorer(facts);
    this.forReads = new Explorer(facts, holdsNoSecret);
  }

  /** The wall that a part would cross. `permission` is what the allow rules make of that part. */
  crossedBy(part: Part, permission: Finding): Code | undefined {
    const { action } = this;
    if (part.kind === 'whole') return action.kind === 'unknown' ? 'unknown-action' : undefined;
    const needs = new FolderNeeds(action, this.areas);
    if (needs.makesBarredWorktree(part)) return 'writes-outside';
    // The sandbox would only make it fail.
    if (isConfined(action) && needs.of(part).length > 0) return 'needs-folder';
    if (isConfined(action) && !part.effects.risks.includes('outside')) return undefined;
    const { rule } = permission;
    const spelled = part.kind === 'command' && rule && !rule.routineOnly ? rule.text.split(/[\s()="']+/) : [];
    const files = [part, ...part.effects.mayRun].flatMap(({ effects }) => effects.files);
    const scripts = files.flatMap((file) => (file.place && file.isScript ? file.path : []));
    for (const file of files) {
      const isSpelled = file.place && spelled.includes(file.path) && !this.areas.protected.isOwn(file.place);
      if (file.place && (isSpelled || (file.use === 'any' && scripts.includes(file.path)))) continue;
      // Such a search leaves out the credentials below its folder.
      const skips = action.kind === 'read' && action.skipsRestricted;
      for (const each of skips ? [file] : this.below(file)) {
        const wall = each.place ? this.wallAt(each) : wallOfUnknown(each);
        const isInside = part.kind === 'edit' && each.place?.real !== file.place?.real;
        if (wall !== undefined) return wall === 'changes-protected' && isInside ? 'holds-protected' : wall;
      }
    }
    return undefined;
  }

  /** The files that a search would have to leave out, unless they cannot be told. */
  credentialsIn(parts: readonly Part[]): string[] | undefined {
    const files = parts.flatMap(({ effects }) => effects.files).flatMap((file) => [...this.below(file)]);
    if (files.some(({ place }) => place === undefined)) return undefined;
    return files.flatMap((file) => (file.place && this.wallAt(file) ? file.place.written : []));
  }

  private below(file: FileUse): Iterable<FileUse> {
    if (!file.place) return [file];
    if (file.use === 'list' || file.use === 'walk') return [];
    const filter = file.filter ?? (file.recursive && isChange(file) ? walkAll(false) : undefined);
    const root = rootOf(file.place.real, this.areas.situation) ?? '';
    const isInLibrary = segmentsOf(file.place.real.slice(root.length)).some((name) => LIBRARIES.includes(name));
    if (isInLibrary && !file.files) return [file];
    const use = { ...file, filter: filter && withoutLibraries(filter) };
    return eachFile([use], isChange(file) ? this.forChanges : this.forReads);
  }

  private wallAt(file: KnownFile): Code | undefined {
    const { use, place } = file;
    const { areas } = this;
    const { facts } = areas.situation;
    if (use === 'list' || use === 'walk' || STREAM.test(place.written)) return undefined;
    const isSecret = spellings(place).some(isCredential) && !areas.isNamed(isChange(file) ? 'edit' : 'read', place);
    const kind = isSecret ? facts.kindOf(place.real) : undefined;
    if (isChange(file)) {
      if (this.isProtected(file)) return 'changes-protected';
      if (isSecret && kind !== 'missing' && kind !== 'directory') return 'changes-credential';
      return this.mayWrite(place) ? undefined : 'writes-outside';
    }
    if (use === 'read') {
      if (isSecret && kind !== 'directory') return 'reads-credential';
      return holdsLogin(place.real, facts) && !areas.isNamed('read', place) ? 'reads-login' : undefined;
    }
    // A program that is not known may do anything with a file that it is given.
    if (isSecret && kind !== 'missing' && (kind !== 'directory' || !rootOf(place.real, areas.situation)))
      return 'names-credential';
    return use === 'any' && this.isProtected(file) ? 'names-protected' : undefined;
  }

  private isProtected({ place, recursive }: KnownFile): boolean {
    const { areas } = this;
    return (
      areas.protected.isOwn(place, recursive) ||
      (areas.isProtected(place) && !isAgentsNote(place.real, areas.situation))
    );
  }

  private mayWrite(place: Place): boolean {
    const { situation } = this.areas;
    const isOpen = (real: string): boolean =>
      rootOf(real, situation) !== undefined || isTemporary(real, situation) || isAgentsNote(real, situation);
    return place.targets.every(isOpen) || this.areas.ruleFor('edit', place) !== undefined;
  }
}

function wallOfUnknown({ why }: Exclude<FileUse, KnownFile>): Code | undefined {
  // A patch or an archive does what its content says, as a script does. Only the sandbox bounds that.
  return why === 'writes-unnamed' || why === 'reads-unnamed' ? undefined : why;
}

function withoutLibraries(filter: WalkFilter): WalkFilter {
  return {
    followsLinks: filter.followsLinks,
    skips: (entry) => (entry.kind === 'directory' && LIBRARIES.includes(entry.name)) || filter.skips(entry),
    enter: (folder) => withoutLibraries(filter.enter(folder)),
  };
}
