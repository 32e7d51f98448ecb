// A person approves what they see, so where a secret could also be code, it is shown.
import { isSecretName, maskHeader, maskValue, maskWord } from './mask.js';

const MAX_MASKED_LENGTH = 64 * 1024;

/** A word with its quotes, or what ends a simple command. */
const TOKEN = /(?:[^\s'"\\;&|()]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+|[;&|()\n]/gs;
const SEPARATOR = /^[;&|()\n]$/;
const ASSIGNMENT = /^[A-Za-z_]\w*=/;

const HARMLESS_PLUMBING = /\|\||\| *(?:head|tail|jq|grep|wc|cat)(?=\s|$)|\d?>&\d|\d?> ?\/dev\/null(?=\s|$)/g;
/** Expansions, pipes, redirects, and comments, which would throw the quotes off. */
const MOVES_TEXT = /[$`|<>]|(?:^|[\s;&()])#/;
const EVALUATOR = /\b(?:eval|source|alias|trap|xargs|awk|sed|(?:ba|z|da|k|fi)?sh)\b(?<!\.\w+)/;
const INTERPRETER = /\b(?:python[\d.]*|node|deno|bun|perl|ruby|php)\b/;
const INLINE_PROGRAM = /\s(?:-[A-Za-z]*[cepr]|--eval|--print)/;

/** Programs that are known not to run their arguments. With any other, `--token reboot` may run `reboot`. */
const CLIENTS: readonly string[] = ['curl', 'wget', 'http', 'gh', 'mysql', 'psql', 'mongosh', 'redis-cli', 'vault'];

/** The word before it may itself be an option's value, and then this is a subcommand or a host. */
const WORD_OR_ADDRESS = /^["']?[a-z-]+["']?$|[.:]/;

export function maskCommand(command: string): string {
  if (command.length > MAX_MASKED_LENGTH) return command;
  if (!canRunItsText(command)) return maskWords(command, maskArgument);
  // Still safe are the headers of a leading curl, which go to a server and not to the rest of the command.
  const [leadingCurl = ''] = /^curl (?:\\\n|[^;&|()<>$`#\n])*/.exec(command) ?? [];
  return maskWords(leadingCurl, maskIfHeader) + command.slice(leadingCurl.length);
}

/** Whether the command has a way to turn its own words, or its environment, into code. */
export function canRunItsText(command: string): boolean {
  const unquoted = command.replace(/['"\\]/g, '');
  return (
    MOVES_TEXT.test(command.replace(HARMLESS_PLUMBING, ' ')) ||
    EVALUATOR.test(unquoted) ||
    (INTERPRETER.test(unquoted) && INLINE_PROGRAM.test(unquoted))
  );
}

type Masker = (word: string, previous: string, program: string | undefined) => string;

/** Hands `mask` every word but those that name a program. */
function maskWords(command: string, mask: Masker): string {
  let program: string | undefined;
  let previous = '';
  return command.replace(TOKEN, (token) => {
    let shown = token;
    if (SEPARATOR.test(token)) program = undefined;
    else if (program === undefined && !ASSIGNMENT.test(token)) program = token;
    else shown = mask(token, previous, program);
    previous = token;
    return shown;
  });
}

function maskArgument(word: string, previous: string, program: string | undefined): string {
  // A wrapper such as sudo may run it.
  if (/^["']?[.~/]/.test(word)) return word;
  if (CLIENTS.includes(program ?? '')) {
    if (previous.startsWith('--') && isSecretName(previous) && !WORD_OR_ADDRESS.test(word)) return maskValue(word);
    const [, user, password] = /^(["']?[\w.@-]*:)(.+)$/.exec(word) ?? [];
    if (['-u', '--user'].includes(previous) && password !== undefined) return user + maskValue(password);
  }
  return maskWord(maskIfHeader(word, previous));
}

function maskIfHeader(word: string, previous: string): string {
  return ['-H', '--header'].includes(previous) ? maskHeader(word) : word;
}
