// Tells the secrets in a credential's text from the settings beside them, which must stay readable wherever they appear.

/** A text to mask. Its first `shown` characters only say where it counts, as `PASSWORD=` does for `postgres`. */
export interface Secret {
  readonly text: string;
  readonly shown: number;
}

export const MIN_SECRET_LENGTH = 6;
const MAX_LINE = 10_000;
const SECRET_NAME =
  /(?:(?<!signing|public_?)key|token|secret|pass(?:w(?:or)?d|phrase)?|pwd|auth|credential|salt|cookie)s?(?:_?base|_?\d)?$/i;
/** Only the name is consumed, so that a setting in another's value is found too, as in `url = …?token=x`. */
const SETTING = /(?<![\w.-])([\w.-]+)(["']?(?:\s*(?:=>|[=:])\s*|(?<=password) +))(?=("[^"]*"|'[^']*'|[^\s"']+))/gi;
/** A line of an `.env`, JSON or YAML file: all up to the value, and the value in each kind of quotes or in none. */
const WHOLE_SETTING = /^([^=:]*[=:]\s*["']?)(?:(?<=")([^"]+)|(?<=')([^']+)|([^\s"']+))/;
const URL_LOGIN = /(:\/\/([^/\s:@]*))(?::([^/\s]+))?@/g;
const HEADER = /(\b(?:authorization:\s*\w+|bearer)\s+)([^\s"']+)/gi;
const NO_VALUE = /^(?:\$\{?\w+\}?|\$\(.*|true|false|null|none|\d{1,4}|[{[|>]-?|<.*>)$/i;

/** For a credential of any format. */
export function secretsIn(text: string): Secret[] {
  let block: 'private' | 'public' | undefined;
  // JSON holds the lines of a key in one string.
  const lines = text.trim().split(/\r?\n|\\n/);
  return lines.flatMap((whole) => {
    const line = whole.slice(0, MAX_LINE).trim();
    const [, edge, label = ''] = /-----(BEGIN|END) ([A-Z\d ]+)-----/.exec(line) ?? [];
    if (edge !== undefined) block = edge === 'END' ? undefined : /CERT|PUBLIC/.test(label) ? 'public' : 'private';
    if (block && /^[A-Za-z\d+/]+=*$/.test(line)) return block === 'private' ? anywhere(line) : [];
    if (edge !== undefined) return (line.match(/[A-Za-z\d+/]{40,}=*/g) ?? []).flatMap(anywhere);
    const isLoneWord = lines.length === 1 && /^[^\s=:{]+=*$/.test(line);
    const [, login, password] = /^((?:[^\s:]+:){4})(\S+)$/.exec(line) ?? [];
    return [
      ...(isLoneWord ? secret('', line) : []),
      ...(login === undefined ? [] : secret(login, password!)),
      ...loginsOnLine(line),
      ...(line.match(/[\w+/-]{16,}=*/g) ?? []).filter(looksRandom).flatMap(anywhere),
    ];
  });
}

/** Each setting whose value is long enough to be a secret, whatever its name. A plain word such as `production` is not. */
export function settingsIn(text: string): Secret[] {
  return text.split('\n').flatMap((line) => {
    const [, start = '', ...values] = WHOLE_SETTING.exec(line.slice(0, MAX_LINE)) ?? [];
    const value = values.find((each) => each !== undefined) ?? '';
    const isPlain = value.length < 8 || (/^[a-z]+$/.test(value) && !/pass|secret|key|token/i.test(start));
    return isPlain ? [] : [{ text: start.trimStart() + value, shown: start.trimStart().length }];
  });
}

/** For git's config, where a branch may have a name that looks random. */
export function loginsIn(config: string): Secret[] {
  return config.split('\n').flatMap((line) => loginsOnLine(line.slice(0, MAX_LINE)));
}

/** Some registries take their token as a part of the path. An id with dashes, as Azure's feeds have, is none. */
export function tokensInAddresses(text: string): Secret[] {
  return [...text.matchAll(/:\/\/[^/\s"']+(\/[^\s"']*)/g)]
    .flatMap(([, path]) => path!.split('/'))
    .filter((part) => /^[\w-]{16,}$/.test(part) && !/^\w{8}(?:-\w{4}){3}-\w{12}$/.test(part) && looksRandom(part))
    .flatMap(anywhere);
}

function loginsOnLine(line: string): Secret[] {
  const inUrls = [...line.matchAll(URL_LOGIN)].flatMap(([, start, user = '', password]) => [
    ...(password === undefined || password === 'x-oauth-basic' ? [] : secret(`${start}:`, password)),
    // A token often stands in the place of the user's name.
    ...(looksRandom(user) || user.length >= 20 || /^(?:gh[a-z]_|glpat-)/.test(user) ? anywhere(user) : []),
  ]);
  const named = [...line.matchAll(SETTING)].flatMap(([start, name = '', , value = '']) => {
    if (!SECRET_NAME.test(name) || line.includes(`://${start}`)) return [];
    return /^["']/.test(value)
      ? secret(start + value[0], value.slice(1, -1))
      : secret(start, value.replace(/[,;]$/, ''));
  });
  return [...inUrls, ...named, ...[...line.matchAll(HEADER)].flatMap(([, start, value]) => secret(start!, value!))];
}

/** A value that could be an ordinary word is masked only behind what stands before it. */
function secret(before: string, value: string): Secret[] {
  if (value === '' || NO_VALUE.test(value)) return [];
  if (value.length >= (/^[a-z]+$/i.test(value) ? 14 : 8)) return anywhere(value);
  const text = before + value;
  return before === '' || text.length < MIN_SECRET_LENGTH ? [] : [{ text, shown: before.length }];
}

function anywhere(text: string): Secret[] {
  return text.length < MIN_SECRET_LENGTH ? [] : [{ text, shown: 0 }];
}

function looksRandom(word: string): boolean {
  return (word.match(/[a-z]\d|\d[a-z]/gi)?.length ?? 0) >= 3 || (word.match(/[a-z][A-Z]/g)?.length ?? 0) >= 5;
}
