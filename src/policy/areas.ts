import { isCredential } from './credentials.js';
import { isInside, spellings, type Place } from './paths.js';
import { ProtectedFiles } from './protected.js';
import { Roots } from './reads/roots.js';
import type { FindRule } from './rules/path-index.js';
import type { RuleList } from './rules/rule-set.js';
import type { Rule } from './rules/rule.js';
import { parseToolPattern } from './rules/tool-pattern.js';
import type { Scope } from './scope.js';
import { isPlanFile, isScratch } from './scratch.js';
import type { PolicySettings } from './settings.js';
import type { Situation } from './situation.js';

/** Stands for the setting in a decision, where a rule would. */
const SCRATCH: Rule = {
  text: 'scratchFiles',
  file: 'preset:scratch',
  line: 1,
  verdict: 'allow',
  matcher: parseToolPattern('Edit', true),
  reason: 'it is a temporary file or a plan',
};

/** Where the allow rules and the settings let one session read and edit. */
export class Areas {
  /** What the proof of reads accepts. */
  readonly readable: Roots;
  private readonly finders: Partial<Record<'read' | 'edit', FindRule>> = {};
  private protectedFiles: ProtectedFiles | undefined;

  constructor(
    private readonly rules: RuleList,
    private readonly settings: PolicySettings,
    private readonly scope: Omit<Scope, 'injected'>,
    private readonly situation: Situation,
  ) {
    this.readable = new Roots(scope, situation.facts, (real) => {
      const rule = this.ruleAt('read', real);
      return rule !== undefined && (rule === SCRATCH || rule.limited === true || settings.fileCommands === true);
    });
  }

  /** The path rule, or the setting, that covers wherever a place may lead. */
  ruleFor(kind: 'read' | 'edit', place: Place): Rule | undefined {
    const rules = place.targets.map((target) => this.ruleAt(kind, target));
    if (rules.includes(undefined)) return undefined;
    return rules.some((rule) => rule?.limited) && spellings(place).some(isCredential) ? undefined : rules[0];
  }

  /** The real path of the session's own folder that holds a real path. */
  rootOf(real: string): string | undefined {
    const { facts } = this.situation;
    const roots = [this.scope.cwd, ...this.scope.additionalDirectories].flatMap((root) => facts.realPath(root) ?? []);
    return roots.find((root) => isInside(real, root));
  }

  isProtected(place: Place): boolean {
    const isPlan = this.settings.scratchFiles && place.targets.every((target) => isPlanFile(target, this.situation));
    return !isPlan && this.protected().includes(place);
  }

  isOwnFile(place: Place): boolean {
    return this.protected().isOwn(place);
  }

  /** Whether removing or moving a folder would take one of the broker's own files along. */
  holdsOwnFiles(place: Place): boolean {
    return this.protected().liesUnder(place);
  }

  private ruleAt(kind: 'read' | 'edit', real: string): Rule | undefined {
    const { situation } = this;
    const rule = (this.finders[kind] ??= this.rules[kind].exactFinder(situation.cwd, situation.facts))(real);
    if (rule !== undefined || !this.settings.scratchFiles) return rule;
    return isScratch(real, situation) || isPlanFile(real, situation) ? SCRATCH : undefined;
  }

  private protected(): ProtectedFiles {
    const { ownFiles, cwd, facts } = this.situation;
    return (this.protectedFiles ??= new ProtectedFiles(ownFiles, [cwd, facts.home], facts));
  }
}
