// What `gh api` sends, over REST or GraphQL.
import { type Arguments, named, optionParser, valuesOf } from '../../shell/options.js';

/** A request about a pull request. Without a number, an id or a head, gh takes that of the current branch. */
export interface Request {
  readonly says: string;
  readonly repository?: string | undefined;
  readonly number?: string | undefined;
  /** Issues and pull requests share their numbers, and some endpoints. */
  readonly mayBeIssue?: boolean;
  readonly head?: string | undefined;
  /** GraphQL's ids of pull requests and review threads. */
  readonly ids: readonly string[];
  /** What it posts: the content of these files, and these texts. */
  readonly files: readonly string[];
  readonly texts: readonly string[];
}

const API = optionParser({
  flags: '-i --include --paginate --silent --slurp',
  values: '-F -H -X -f -p -q -t --cache --field --header --jq --method --preview --raw-field --template',
});
/** What it does, its method and path below the repository, and the fields that it may have. */
const ENDPOINTS = [
  ['opens', /^POST pulls$/, /^(?:title|body|head|base|draft)$/],
  ['edits', /^PATCH pulls\/(\d+)$/, /^(?:title|body|base)$/],
  [
    'replies on',
    /^POST pulls\/(\d+)\/comments(?:\/\d+\/replies)?$/,
    /^(?:body|in_reply_to(?:_id)?|commit_id|path|line|side)$/,
  ],
  ['comments on', /^POST issues\/(\d+)\/comments$/, /^body$/],
] as const;
/** For each mutation, the input that holds its id. Beside that it may have only a `title` and a `body`. */
const MUTATIONS = new Map([
  ['resolveReviewThread', 'threadId'],
  ['unresolveReviewThread', 'threadId'],
  ['addPullRequestReviewThreadReply', 'pullRequestReviewThreadId'],
  ['addComment', 'subjectId'],
  ['updatePullRequest', 'pullRequestId'],
]);
const STRING = /"""(?:(?!""")[^\\])*"""|"(?!"")(?:[^"\\\n\r]|\\.)*"/g;

interface Call {
  readonly endpoint: string;
  readonly method: string;
  readonly fields: ReadonlyMap<string, string>;
  readonly files: readonly string[];
}

/** `undefined` unless it goes to the usual host, with no header that changes its meaning. */
function callOf(args: readonly string[]): Call | undefined {
  const parsed = API(args);
  const endpoint = parsed?.operands.length === 1 ? parsed.operands[0]!.replace(/^\//, '') : undefined;
  if (parsed === undefined || endpoint === undefined || /:\/\/|graphql\?/.test(endpoint)) return undefined;
  if (valuesOf(parsed, '-H --header').some((header) => !/^(?:accept|x-github-api-version):/i.test(header)))
    return undefined;
  const fields = fieldsOf(parsed, '-f -F --field --raw-field');
  // With a field and no method, it sends a POST.
  const [method = fields.length > 0 ? 'POST' : 'GET', ...others] = valuesOf(parsed, '-X --method');
  const files = fieldsOf(parsed, '-F --field').flatMap(([, value]) => /^@(.*)/s.exec(value)?.[1] ?? []);
  const isRepeated = others.length > 0 || fields.filter(([name]) => name === 'query').length > 1;
  return isRepeated ? undefined : { endpoint, method: method.toUpperCase(), fields: new Map(fields), files };
}

function fieldsOf(parsed: Arguments, options: string): [string, string][] {
  return named(parsed, options).map(({ value = '' }) => [value.split('=', 1)[0]!, value.slice(value.indexOf('=') + 1)]);
}

/** Whether it is proven to send a GET or a GraphQL query, with no file's content in it. */
export function apiOnlyReads(args: readonly string[]): boolean {
  const call = callOf(args);
  if (call?.files.length !== 0) return false;
  if (call.endpoint !== 'graphql') return call.method === 'GET';
  return (
    /^(?:GET|POST)$/.test(call.method) && !/\b(?:mutation|subscription)\b/.test(call.fields.get('query') ?? 'mutation')
  );
}

export function apiRequest(args: readonly string[]): Request | undefined {
  const call = callOf(args);
  if (call === undefined) return undefined;
  const { endpoint, method, fields, files } = call;
  if (endpoint === 'graphql') return method === 'POST' ? mutation(call) : undefined;
  const [, named, path] =
    /^repos\/(?:\{owner\}\/\{repo\}|:owner\/:repo|([\w.-]+\/[\w.-]+))\/(.+)$/.exec(endpoint) ?? [];
  const [says, pattern, allowed] = ENDPOINTS.find(([, each]) => each.test(`${method} ${path}`)) ?? [];
  if (says === undefined || ![...fields.keys()].every((name) => allowed!.test(name))) return undefined;
  const [number, mayBeIssue] = [pattern!.exec(`${method} ${path}`)![1], path!.startsWith('issues')];
  return {
    says,
    repository: named,
    number,
    mayBeIssue,
    head: fields.get('head'),
    ids: [],
    files,
    texts: [...fields.values()],
  };
}

/** It accepts one mutation, made only of the known fields with flat inputs: no comment, fragment, directive or default. */
function mutation({ fields, files }: Call): Request | undefined {
  const strings: string[] = [];
  const query = (fields.get('query') ?? '')
    .replace(STRING, (text) => `"${strings.push(text.replace(/^"+|"+$/g, '')) - 1}"`)
    .replace(/[\s,]+/g, ' ')
    .replace(/ ?([(){}:]) ?/g, '$1');
  const body = /^ ?mutation(?: \w+)?(?:\([$\w:! ]*\))?\{(.+)\}$/.exec(query)?.[1] ?? '';
  let rest = body;
  // What is asked back is names only, to a depth that nobody exceeds.
  for (let depth = 0; depth < 8; depth++) rest = rest.replace(/\{[\w ]+\}/g, ' ');
  const calls = [...rest.matchAll(/(?:\w+:)?(\w+)\(input:\{([^{}()]+)\}\) ?/gy)];
  if (calls.length === 0 || calls.map(([text]) => text).join('') !== rest) return undefined;
  const ids = calls.map(([, name, input]) => {
    const others = input!.replace(/\b(?:title|body):(?:"\d+"|\$\w+)/g, '').trim();
    const [, key, string, variable] = /^(\w+):(?:"(\d+)"|\$(\w+))$/.exec(others) ?? [];
    if (key === undefined || key !== MUTATIONS.get(name!)) return undefined;
    return variable === undefined ? strings[Number(string)] : fields.get(variable);
  });
  if (!ids.every((id): id is string => /^[A-Za-z][\w=-]+$/.test(id ?? ''))) return undefined;
  const texts = [...strings.map((text) => text.replaceAll('\\n', '\n')), ...fields.values()];
  return { says: /Thread\w*\(/.test(rest) ? 'answers review threads of' : 'writes to', ids, files, texts };
}
