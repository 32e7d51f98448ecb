import { valuesOf, wordsOf } from '../shell/options.js';
import { accesses, type Command, type Program } from './program.js';
import { orInput, proven } from './proof.js';

const PURE_CALLS = wordsOf(
  'for gsub if index int length match print printf split sprintf sub substr tolower toupper while',
);

/** With calls and redirects, these are all the ways out of the language. Strings and patterns are not told apart. */
const REACHES_OUT = /system|getline|ENVIRON|ARGV|ARGC|SYMTAB|FUNCTAB|PROCINFO|@|\\\n/;

const proof = proven({ values: '-F -v', leading: true }, (parsed) => {
  const [script, ...files] = parsed.operands;
  if (script === undefined || files.some((file) => /^-.|=/.test(file))) return undefined;
  const isFilter = onlyFilters(script) && !valuesOf(parsed, '-v').some((setting) => REACHES_OUT.test(setting));
  return isFilter ? accesses('read', orInput(files)) : 'script-does-more';
});

export const awk: Program = {
  names: 'awk',
  variants: /^[gmn]awk$/,
  takes: 'files',
  mayRun: /\bsystem *\(|getline|print.*\|/s,
  proof,
  reads: true,
  readsUnnamed: inCode(
    /getline|\bsystem *\(|ARGV|@(?:include|load)|^-[fiEl]|^--(?:fil|inc|exe|loa)|\bprintf?\b[^;}|]*\|(?!\|)/,
  ),
  writesUnnamed: inCode(/\bprintf?\b[^;}]*>\s*["(a-z$]/i),
  examples: { "awk '{print $1}' a": 'read a', 'awk \'BEGIN{system("git push")}\'': 'publishes, ?' },
};

/** A test of the arguments without their strings. */
function inCode(pattern: RegExp): (command: Command) => boolean {
  return ({ args }) => args.some((arg) => pattern.test(arg.replace(/"[^"\\\n]*"/g, '""')));
}

function onlyFilters(script: string): boolean {
  if (REACHES_OUT.test(script) || script.replaceAll('||', '').includes('|')) return false;
  // After a `print`, a `>` may be a redirect.
  const printed = script.includes('print') ? script.slice(script.indexOf('print')) : '';
  if (/>(?!=)/.test(printed)) return false;
  return [...script.matchAll(/\b[A-Za-z_]\w*(?=\()/g)].every(([name]) => PURE_CALLS.includes(name));
}
