import { valuesOf, wordsOf } from '../../shell/options.js';
import { accesses, orInput } from '../access.js';
import { program } from '../program.js';

const PURE_CALLS = new Set(
  wordsOf('for gsub if index int length match print printf split sprintf sub substr tolower toupper while'),
);

/** With calls and redirects, these are all the ways out of the language. Strings and patterns are not told apart. */
const REACHES_OUT = /system|getline|ENVIRON|ARGV|ARGC|SYMTAB|FUNCTAB|PROCINFO|@|\\\n/;

export const awk = program({ values: '-F -v', leading: true }, (parsed) => {
  const [script, ...files] = parsed.operands;
  if (script === undefined || files.some((file) => /^-.|=/.test(file))) return undefined;
  const isFilter = onlyFilters(script) && !valuesOf(parsed, '-v').some((setting) => REACHES_OUT.test(setting));
  return isFilter ? accesses('content', orInput(files)) : 'the awk script may do more than filter';
});

export function onlyFilters(script: string): boolean {
  if (REACHES_OUT.test(script) || script.replaceAll('||', '').includes('|')) return false;
  // After a `print`, a `>` may be a redirect.
  const printed = script.includes('print') ? script.slice(script.indexOf('print')) : '';
  if (/>(?!=)/.test(printed)) return false;
  return [...script.matchAll(/\b[A-Za-z_]\w*(?=\()/g)].every(([name]) => PURE_CALLS.has(name));
}
