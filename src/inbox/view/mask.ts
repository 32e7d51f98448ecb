// Within a text, a mask covers one run of characters that mean nothing to a shell: never a space, a quote, an operator
// or an expansion, and never a path, an option or a host. In each pattern, the first group stays and the second goes.
export const MASK = '••••••';

const VALUE = String.raw`([\w!%^+][\w+/=.@%:!^~-]{0,4095})`;
/** Between quotes, and outside a command, a secret may hold nearly any sign. */
const LITERAL = String.raw`((?![./~-])(?:[^\s"'\\\x60$;&|<>()•]|\$(?![\w({])|(?<=\w)&(?=\d)){1,4096})`;
const NAME = String.raw`(?:token|secret|passw(?:or)?d|passphrase|_pass|_pwd|(?:api|access|secret|private)[_-]?key)`;
const HEADER = String.raw`(?:authorization|cookie|${NAME})`;
const SCHEME = String.raw`(?:(?:bearer|basic|token) )?`;

const PREFIX = 'gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_live_|xox[abprs]-|npm_|AKIA|AIza|eyJ';
// The long unbroken run tells a key from a name such as `sk-learn-experiments`.
const KNOWN_SHAPE = new RegExp(String.raw`(?<![\w/.-])(${PREFIX})([\w-]{0,40}?[A-Za-z\d]{16}[\w.-]{0,4096})`, 'g');
const URL_PASSWORD = /(:\/\/[\w.%+-]{0,256}:)([\w.%+=!^~-]{1,4096})(?=@)/g;
const URL_SIGNATURE = new RegExp(String.raw`([?&](?:key|sig|signature|x-amz-signature)=)${VALUE}`, 'gi');
const ASSIGNMENT = new RegExp(String.raw`(${NAME}=["']?)${VALUE}`, 'gi');
const QUOTED_SETTING = new RegExp(String.raw`(${HEADER}["']? ?[:=] ?["']${SCHEME})${VALUE}(?=["'])`, 'gi');
const QUOTED_LITERAL = new RegExp(String.raw`(${HEADER}["']? ?[:=] ?["']${SCHEME})${LITERAL}(?=["'])`, 'gi');
/** As in `{"name": "API_KEY", "value": "…"}`, or the same on two lines of YAML. */
const NAMED_VALUE = new RegExp(
  String.raw`(${HEADER}["']?,?[\s+-]{0,64}["']?value["']?: ?["']?${SCHEME})${LITERAL}`,
  'gi',
);
/** Gemini lists a tool's arguments as `[user: dev, password: …]`. */
const LISTED_VALUE = new RegExp(
  String.raw`((?:[[(]|, )[\w-]{0,64}${HEADER}: ${SCHEME})${LITERAL}(?<![,\]])(?=[,)\]])`,
  'gi',
);
const ENV_LINE = new RegExp(String.raw`^([ +-]?(?:export )?[A-Z\d_]{0,64}${NAME.toUpperCase()}=)${VALUE}$`, 'gm');
const AUTHORIZATION = new RegExp(String.raw`(authorization: ?${SCHEME})${VALUE}`, 'gi');

const WHOLE_HEADER = new RegExp(String.raw`^(["']?[\w-]{0,64}${HEADER}: ?${SCHEME})${VALUE}`, 'i');
const WHOLE_VALUE = new RegExp(String.raw`^(["']?${SCHEME})${VALUE}(?=["']?$)`, 'i');
/** A way out of a folder, an address, a host, or the name of a scheme. */
const NO_SECRET = /\.\.|:\/\/|@[\w-]+[.:]|^(?:bearer|basic|token)$/i;
/** After `TOKEN=reboot`, a script can run `$TOKEN`. */
const EXPANSION = new RegExp(String.raw`\$\{?\w{0,64}${HEADER}`, 'i');
const PATH_OR_CODE = /^(?:~|\.)?\/|^\$\w|\$[({]|`/;
const SECRET_NAME = new RegExp(`${HEADER}$`, 'i');

/** Whether an input or an option of this name holds a secret. */
export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name);
}

/** For a whole argument of such a name. It is covered whatever it holds, unless that is an address or code. */
export function maskSecret(value: string): string {
  const [, scheme = '', secret = ''] = new RegExp(`^(${SCHEME})(.*)`, 'is').exec(value)!;
  return secret === '' || NO_SECRET.test(secret) || PATH_OR_CODE.test(secret) ? maskText(value) : scheme + MASK;
}

/** For the word that follows an option of such a name. */
export function maskValue(value: string): string {
  return maskText(cover(value, [WHOLE_VALUE]));
}

/** For a text that is one HTTP header. */
export function maskHeader(header: string): string {
  return cover(header, [WHOLE_HEADER]);
}

/** For one word of a command. */
export function maskWord(word: string): string {
  return cover(word, [URL_PASSWORD, URL_SIGNATURE, ASSIGNMENT, QUOTED_SETTING, KNOWN_SHAPE]);
}

/** For a title or an argument. */
export function maskText(text: string): string {
  return EXPANSION.test(text)
    ? cover(text, [URL_PASSWORD, KNOWN_SHAPE])
    : maskWord(cover(text, [AUTHORIZATION, QUOTED_LITERAL, NAMED_VALUE]));
}

/** For a file's content, where `token=next()` is code and only literals are masked. */
export function maskFile(text: string): string {
  return cover(text, [
    URL_PASSWORD,
    KNOWN_SHAPE,
    ...(EXPANSION.test(text) ? [] : [QUOTED_LITERAL, NAMED_VALUE, ENV_LINE]),
  ]);
}

/** For a text in a call's `content`, which may list the call's arguments. */
export function maskContent(text: string): string {
  return maskProse(EXPANSION.test(text) ? text : cover(text, [LISTED_VALUE]));
}

/** For a text of unknown use. One of several lines may well be a file's content. */
export function maskProse(text: string): string {
  return text.includes('\n') ? maskFile(text) : maskText(text);
}

function cover(text: string, patterns: readonly RegExp[]): string {
  const hide = (whole: string, kept: string, secret: string): string => (NO_SECRET.test(secret) ? whole : kept + MASK);
  return patterns.reduce((masked, pattern) => masked.replace(pattern, hide), text);
}
