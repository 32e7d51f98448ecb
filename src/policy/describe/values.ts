// Works out the words that are only known when a command runs, from what the commands before it print.
import { isExact } from '../files/explorer.js';
import { LIMITS } from '../limits.js';
import { foundPaths } from '../programs/find-paths.js';
import { parseFind } from '../programs/find.js';
import { proofOf } from '../programs/index.js';
import type { Output } from '../programs/program.js';
import type { Situation } from '../scope.js';
import { realFolder } from '../shell/folders.js';
import { strictParser } from '../shell/options.js';
import type { CommandStep, Computed, Source, Word } from '../shell/step.js';
import { SURVIVES_SPLITTING } from '../shell/words.js';

/** The arguments that a word stands for. */
export interface Values {
  readonly args: readonly string[];
  /** Which of them the program gets: `all`, or at least one (`some`), or `any` number of them, none too. */
  readonly given: 'all' | 'some' | 'any';
}

/** `read`, `xargs` and the shell each give a meaning to some of these, and git puts other names in quotes. */
const UNSURE_TEXT = /['"\\\0-\x1f]|^ | $|^$/;

export class Resolver {
  /** Computed words that are left to work out. Loops over one another's variables multiply them. */
  private budget: number = LIMITS.steps;
  private readonly outputs = new Map<CommandStep, Output | undefined>();

  constructor(private readonly situation: Situation) {}

  /** `undefined` if they cannot be told. */
  valuesOf(word: Word, folder: string): Values | undefined {
    if (word.unknown !== undefined) return word.computed && this.computed(word.computed, folder);
    const args = this.situation.explorer.expand([word], folder)?.args;
    if (args === undefined) return undefined;
    if (word.glob === undefined || isExact(word.glob) || args.every((arg) => arg === word.value))
      return { args, given: 'all' };
    // It may match fewer files than it seems to. If it matches none, it is passed on as it stands.
    return { args: [...new Set([...args, word.value])], given: 'some' };
  }

  private computed({ fragments, splitting }: Computed, folder: string): Values | undefined {
    if (--this.budget < 0 || this.situation.explorer.isLate()) return undefined;
    const parts = fragments.map((each): Values | undefined =>
      typeof each === 'string' ? { args: [each], given: 'all' } : this.source(each, splitting === 'split', folder),
    );
    if (!parts.every((part) => part !== undefined)) return undefined;
    const open = parts.filter(({ args, given }) => given !== 'all' || args.length !== 1);
    // Variables that are made of one another can double at each step.
    const length = parts.reduce((sum, { args }) => sum + (args[0]?.length ?? 0), 0);
    if (open.length > 1 || length > LIMITS.pathLength) return undefined;
    const [varying = parts[0]!] = open;
    const args = varying.args.map((arg) => parts.map((part) => (part === varying ? arg : part.args[0])).join(''));
    return splitting === 'none' || args.every((arg) => SURVIVES_SPLITTING.test(arg)) ? { ...varying, args } : undefined;
  }

  private source(source: Source, isSplit: boolean, folder: string): Values | undefined {
    if (source.kind === 'item') {
      const start = realFolder(source.folders, this.situation.facts);
      const values = source.words.map((word) => (start === undefined ? undefined : this.valuesOf(word, start)));
      const count = values.reduce((sum, each) => sum + (each?.args.length ?? 0), 0);
      const isKnown = count <= LIMITS.entries && !values.includes(undefined);
      const args = isKnown ? values.flatMap((each) => each!.args) : undefined;
      return args && { args, given: 'some' };
    }
    if (source.kind === 'found') {
      const given = this.argumentsOf(source.words, folder);
      const parsed = given?.approximate === false ? parseFind(given.args) : undefined;
      const args = parsed && foundPaths(parsed, folder, this.situation.explorer);
      return args && { args, given: 'some' };
    }
    const output = this.outputOf(source.pipeline);
    const separator = source.kind === 'line' && source.separator === '\0' ? '\0' : '\n';
    if (output?.separator !== separator) return undefined;
    const { lines, exact, single } = output;
    if (separator === '\n' && lines.some((line) => UNSURE_TEXT.test(line))) return undefined;
    const words = (): string[] => lines.flatMap((line) => line.split(/ +/));
    if (source.kind === 'line') {
      // Without `-r` and `IFS=`, `read` also changes an item that ends in a NUL.
      if (!source.several && lines.some((line) => UNSURE_TEXT.test(line))) return undefined;
      return { args: source.separator === 'blank' ? words() : lines, given: source.several ? 'any' : 'some' };
    }
    if (isSplit) return { args: words(), given: exact ? 'all' : 'any' };
    if (exact) return lines.length > 1 ? undefined : { args: [lines[0] ?? ''], given: 'all' };
    return single ? { args: [...lines, ''], given: 'some' } : undefined;
  }

  private outputOf(pipeline: readonly CommandStep[]): Output | undefined {
    const step = pipeline.at(-1);
    if (step === undefined || this.outputs.has(step)) return step && this.outputs.get(step);
    const input = this.outputOf(pipeline.slice(0, -1));
    const proof = step.words[0] && proofOf(step.words[0]);
    const folder = realFolder(step.folders, this.situation.facts);
    const given = proof?.prints && folder !== undefined ? this.argumentsOf(step.words.slice(1), folder) : undefined;
    const call = given && { ...this.situation, ...given, folder: folder!, step };
    const found = call && proof!.files(call);
    // A program with a syntax of its own, such as find, reads its arguments itself.
    const parsed = (call && strictParser(proof!.options)(call.args)) ?? {
      options: [],
      operands: [],
      late: [],
      beforeDashes: 0,
    };
    const output = typeof found === 'object' ? proof!.prints!({ ...call!, parsed, found, input }) : undefined;
    this.outputs.set(step, output);
    return output;
  }

  private argumentsOf(words: readonly Word[], folder: string): { args: string[]; approximate: boolean } | undefined {
    const values = words.map((word) => this.valuesOf(word, folder));
    if (!values.every((each): each is Values => each !== undefined && each.given !== 'any')) return undefined;
    return { args: values.flatMap(({ args }) => args), approximate: values.some(({ given }) => given !== 'all') };
  }
}
