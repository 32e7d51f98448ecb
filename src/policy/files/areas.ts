import { credentialsIn, isCredential, isSource } from '../credentials.js';
import type { FileUse, Use } from '../effects.js';
import type { Facts } from '../facts.js';
import { fold, isInside, spellings, type Place } from '../paths.js';
import type { Settings } from '../policy.js';
import { mayHoldLogin } from '../programs/git/settings.js';
import { hasProtectedName, ProtectedFiles } from '../protected.js';
import type { Code } from '../reasons.js';
import { namesFile } from '../rules/naming.js';
import type { PathIndex } from '../rules/path-index.js';
import type { RuleList } from '../rules/rule-set.js';
import type { Rule } from '../rules/rule.js';
import { parseToolPattern } from '../rules/tool-pattern.js';
import { rootOf, type Situation } from '../scope.js';
import { Explorer } from './explorer.js';
import { isOwnNote, isScratch } from './scratch.js';
import { eachFile } from './uses.js';

/** Stands for the setting in a decision, where a rule would. */
const SCRATCH: Rule = {
  text: 'scratchFiles',
  file: 'preset:scratch',
  line: 1,
  verdict: 'allow',
  matcher: parseToolPattern('Edit', true),
  reason: 'it is a temporary file, a plan or a memory',
};

/** Where the allow rules and the settings let one session read and edit. */
export class Areas {
  private readonly finders: Partial<Record<'read' | 'edit', ReturnType<PathIndex['exactFinder']>>> = {};
  private protectedFiles: ProtectedFiles | undefined;
  /** It passes over the files that are sure to be readable. A search meets thousands, so each folder is looked at once. */
  private readonly explorer: Explorer;

  constructor(
    readonly rules: RuleList,
    readonly settings: Settings,
    readonly situation: Situation,
  ) {
    this.explorer = new Explorer(situation.facts, (folder) =>
      this.isInRoots(folder.real, 'walk') ? holdsNoSecret(folder) : () => false,
    );
  }

  /** The path rule, or the setting, that covers wherever a place may lead. */
  ruleFor(kind: 'read' | 'edit', place: Place): Rule | undefined {
    const rules = place.targets.map((target) => this.ruleAt(kind, target));
    if (rules.includes(undefined)) return undefined;
    return rules.some((rule) => rule?.routineOnly) && spellings(place).some(isCredential) ? undefined : rules[0];
  }

  /** Why the session may not read all of these unasked. */
  whyUnreadable(files: readonly FileUse[]): Code | undefined {
    for (const file of eachFile(files, this.explorer)) {
      const why = file.place ? this.whyPlaceUnreadable(file.place, file.use) : file.why;
      if (why !== undefined) return why;
    }
    return undefined;
  }

  whyPlaceUnreadable(place: Place, use: Use): Code | undefined {
    const { facts } = this.situation;
    // A folder called `secrets` that holds source code is a package, and may be listed as that code may be read.
    const isSecret = (path: string): boolean => {
      const source = use !== 'read' && isCredential(path) && facts.list(place.real)?.find(({ name }) => isSource(name));
      return isCredential(source ? `${path}/${source.name}` : path);
    };
    const isLifted = (): boolean => this.settings.walls === true && this.isNamed('read', place);
    if (spellings(place).some(isSecret) && !isLifted()) return 'reads-credential';
    if (![place.real, place.tidied].every((real) => this.isInRoots(real, use) || this.isGranted(real)))
      return 'reads-outside';
    return use === 'read' && holdsLogin(place.real, facts) && !isLifted() ? 'reads-login' : undefined;
  }

  /** With `recursive`, what a folder holds is changed along with it. */
  isProtected(place: Place, recursive = false): boolean {
    if (this.protected.isOwn(place, recursive)) return true;
    const isNote = this.settings.scratchFiles && place.targets.every((target) => isOwnNote(target, this.situation));
    return (
      !isNote && this.protected.isSetting(place) && !(this.settings.walls && this.isNamed('edit', place, 'protected'))
    );
  }

  /** Whether a rule that the user wrote names this file behind a wall. What may be edited may be read. */
  isNamed(kind: 'read' | 'edit', place: Place, wall: 'credential' | 'protected' = 'credential'): boolean {
    const isNamedAt = (path: string): boolean =>
      [...new Set([kind, 'edit'] as const)].some((each) =>
        this.finder(each)(path, (rule, pattern) => !rule.routineOnly && namesFile(pattern, path, wall)),
      );
    // A link with a name that is allowed must not open another credential.
    const isWalled = wall === 'credential' ? isCredential : hasProtectedName;
    const isOpen = (path: string): boolean => !isWalled(path) || isNamedAt(path);
    return spellings(place).some(isNamedAt) && isOpen(place.real) && isOpen(place.tidied);
  }

  get protected(): ProtectedFiles {
    const { ownFiles, cwd, roots, facts } = this.situation;
    return (this.protectedFiles ??= new ProtectedFiles(ownFiles, [...new Set([cwd, facts.home, ...roots])], facts));
  }

  private isInRoots(real: string, use: Use): boolean {
    const { facts, readGrants } = this.situation;
    const hides = (folder: string): boolean =>
      [folder, facts.realPath(folder) ?? folder]
        .map(fold)
        .some((hidden) => isInside(fold(real), hidden) || (use === 'walk' && isInside(hidden, fold(real))));
    // A grant holds its real path already. To follow it again would let a link that was changed since widen it.
    const isInGrant = readGrants.some(({ path, except = [] }) => isInside(real, path) && !except.some(hides));
    return isInGrant || rootOf(real, this.situation) !== undefined;
  }

  /** Whether a `Read` rule also opens a path to commands. One that was written by hand needs `fileCommands` for that. */
  private isGranted(real: string): boolean {
    const rule = this.ruleAt('read', real);
    return rule !== undefined && (rule === SCRATCH || rule.routineOnly === true || this.settings.fileCommands === true);
  }

  private finder(kind: 'read' | 'edit'): ReturnType<PathIndex['exactFinder']> {
    return (this.finders[kind] ??= this.rules[kind].exactFinder(this.situation.cwd, this.situation.facts));
  }

  private ruleAt(kind: 'read' | 'edit', real: string): Rule | undefined {
    const { situation } = this;
    const rule = this.finder(kind)(real);
    if (rule !== undefined || !this.settings.scratchFiles) return rule;
    return isScratch(real, situation) || isOwnNote(real, situation) ? SCRATCH : undefined;
  }
}

/** Tells by its name that a file of this folder is neither a credential nor a config of git's. */
export function holdsNoSecret({ real, written }: Place): (name: string) => boolean {
  const [byReal, byWritten] = [credentialsIn(real), written === real ? undefined : credentialsIn(written)];
  const isGits = isInGitFolder(real);
  return (name) => !byReal(name) && !byWritten?.(name) && !(isGits && /^config/i.test(name));
}

export function isInGitFolder(real: string): boolean {
  return /\/\.git(?:\/|$)/i.test(real);
}

/** Whether a real path is a repository's config, with a login in it. */
export function holdsLogin(real: string, facts: Facts): boolean {
  if (!/\/\.git\/(?:.*\/)?config(?:\.worktree)?$/i.test(real)) return false;
  const text = facts.readText(real);
  return text === undefined || mayHoldLogin(text);
}
