import { stringify } from 'yaml';
import { UsageError } from '../../common/errors.js';
import { printable } from '../../common/printable.js';
import type { Verdict } from '../../policy/decision.js';
import { programOf } from '../../policy/programs/index.js';
import { parseMatcher } from '../../policy/rules/rule.js';
import { baseName, literal } from '../../policy/shell/step.js';
import { POLICY_VERSION, VERDICTS } from '../policy-file.js';

export interface ImportedRule {
  readonly rule: string;
  readonly reason?: string | undefined;
  readonly matches?: readonly string[] | undefined;
  readonly notMatches?: readonly string[] | undefined;
}

/** What an imported rule came from. */
export interface Original {
  readonly text: string;
  readonly line: number;
}

/** A policy in the making, with a note for all that was not carried over exactly. */
export class Conversion {
  readonly notes: string[] = [];
  private readonly rules: Record<Verdict, Map<string, ImportedRule>> = {
    allow: new Map(),
    ask: new Map(),
    deny: new Map(),
  };

  /** Leaves out a rule that the broker would refuse, and says whether it was taken. */
  add(verdict: Verdict, rule: string, original: Original): boolean {
    try {
      parseMatcher(rule, verdict);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      this.leaveOut(original, error.message);
      return false;
    }
    if (verdict === 'allow' && leavesProgramOpen(rule)) {
      this.change(original, 'the command that it starts needs an allow rule of its own');
    }
    if (!this.rules[verdict].has(rule)) this.rules[verdict].set(rule, { rule });
    return true;
  }

  /** Gives a rule that was taken its reason and examples. */
  explain(verdict: Verdict, explained: ImportedRule): void {
    this.rules[verdict].set(explained.rule, explained);
  }

  leaveOut(original: Original, why: string): void {
    this.note(original, `left out: ${why}`);
  }

  change(original: Original, how: string): void {
    this.note(original, `changed: ${how}`);
  }

  toYaml(): string {
    const sections = VERDICTS.map((verdict) => [
      verdict,
      [...this.rules[verdict].values()].map((each) =>
        each.reason || each.matches || each.notMatches ? each : each.rule,
      ),
    ]);
    const header = this.notes.length === 0 ? [] : ['Not carried over exactly:', ...this.notes];
    const body = stringify(
      { version: POLICY_VERSION, ...Object.fromEntries(sections) },
      { lineWidth: 0, aliasDuplicateObjects: false },
    );
    return header.map((line) => `# ${line}\n`).join('') + body;
  }

  private note({ text, line }: Original, what: string): void {
    this.notes.push(printable(`line ${line}: ${text}: ${what}`));
  }
}

/** As in `Bash(sudo *)`, where the star stands for the program. */
function leavesProgramOpen(rule: string): boolean {
  const head = /^Bash\(([^*]+)[ :]\*\)$/.exec(rule)?.[1];
  const words = [...(head?.split(' ') ?? []), '*'].map(literal);
  const launch = programOf(baseName(words[0]!)).starts?.(words, []);
  return launch?.script === '*' || launch?.commands?.[0]?.words[0]?.value === '*';
}
