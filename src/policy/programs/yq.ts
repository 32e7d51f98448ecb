// Two programs are called yq: one in Go with a language of its own, and one in Python that hands its filter to jq.
import { under } from '../paths.js';
import { valuesOf } from '../shell/options.js';
import { onlyFilters } from './jq.js';
import { accesses, pathsIn, type Program } from './program.js';
import { orInput, proven } from './proof.js';

/** Not `-s`, which to the one in Go means to write each result to a file. */
const OPTIONS = { flags: '-C -M -N -P -c -e -r -y', values: '-o --output-format', noClusters: true };

/** The Go version needs no space between two operators, so these count anywhere but in the name of a field. */
const REACHES_OUT = /env|load|eval|system/i;

const proof = proven(OPTIONS, (parsed, { folder, facts }) => {
  const { operands } = parsed;
  const formats = valuesOf(parsed, '-o --output-format');
  if (!formats.every((format) => /^=?(?:json|yaml|j|y|csv|tsv|props)$/.test(format))) return undefined;
  const [expression = '.', ...files] = operands.slice(/^(?:e|eval|ea|eval-all)$/.test(operands[0] ?? '') ? 1 : 0);
  // The Go version takes a first operand that names a file for one, and one that ends in `.yq` for a script.
  const real = facts.realPath(under(folder, expression));
  const isFile = real === undefined || !/^(?:missing|directory)$/.test(facts.kindOf(real));
  // To the Python version it is still the expression, so it may not be one of several names that come in any order.
  if (isFile && files.length > 0) return undefined;
  if (expression.endsWith('.yq') || /^(?:help|(?:shell-)?completion)$/.test(expression)) return undefined;
  if (!onlyFilters(expression) || REACHES_OUT.test(expression.replace(/(?<![.\d])\.\w+/g, '')))
    return 'filter-reads-more';
  return accesses('read', [...(isFile ? [expression] : []), ...orInput(files)]);
});

export const yq: Program = {
  names: 'yq',
  takes: 'files',
  proof,
  reads: true,
  touches: ({ args }) => accesses('any', pathsIn(args)),
  examples: { 'yq .name a.yaml': 'read a.yaml', 'yq -i .name=1 a.yaml': '?' },
};
