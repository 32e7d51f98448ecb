import { looksLikeOption, strictParser, wordsOf } from '../shell/options.js';
import { accesses, type Program, type Proven } from './program.js';
import { orInput } from './proof.js';

const OPTIONS = {
  flags: `-C -M -R -S -a -c -e -j -n -r -s --ascii-output --color-output --compact-output --exit-status --join-output
    --monochrome-output --null-input --raw-input --raw-output --slurp --sort-keys --stream --tab`,
  values: '--indent',
  pairs: '--arg --argjson --rawfile --slurpfile',
};
const PAIRS = wordsOf(OPTIONS.pairs);
const parse = strictParser(OPTIONS);

/** The builtins that reach past the input. After a dot, the same word is a field. */
const REACHES_OUT = /(?<![.\w])(?:env|ENV|import|include|modulemeta|get_\w+_(?:origin|list))\b|\.\.\w/;

export const jq: Program = {
  names: 'jq',
  takes: 'files',
  proof: { options: OPTIONS, files: ({ args }) => jqReads(args) },
  reads: true,
  readsUnnamed: /\b(?:import|include) *"/,
  examples: { 'jq --rawfile a b .name c': 'read b, read c', 'jq -n env': '?' },
};

export function onlyFilters(filter: string): boolean {
  return !REACHES_OUT.test(filter);
}

function jqReads(args: readonly string[]): Proven {
  const rest: string[] = [];
  const files: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const word = args[index]!;
    if (word === '--' || (word === '--indent' && !/^\d$/.test(args[index + 1] ?? ''))) return undefined;
    if (!PAIRS.includes(word)) {
      rest.push(word);
      continue;
    }
    const [name = '', value = ''] = [args[++index], args[++index]];
    if (looksLikeOption(name) || looksLikeOption(value)) return undefined;
    if (word.endsWith('file')) files.push(value);
  }
  const operands = parse(rest)?.operands;
  if (operands === undefined) return undefined;
  if (!onlyFilters(operands[0] ?? '')) return 'filter-reads-more';
  return accesses('read', [...files, ...orInput(operands.slice(1))]);
}
