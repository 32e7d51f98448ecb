import type { Risk } from '../effects.js';
import { has, named, optionParser, valuesOf } from '../shell/options.js';
import type { Command, Program } from './program.js';
import { printsVersion } from './version.js';

/** What changes nothing on the server. */
const READS =
  /^(?:(?:search|status|help|browse|completion|version) |\S+ (?:list|ls|view|status|diff|checks|watch|checkout|clone|download|get)$)/;

const API = optionParser({
  flags: '-i --include --paginate --silent --slurp',
  values: '-F -H -X -f -p -q -t --cache --field --header --jq --method --preview --raw-field --template',
});

export const github: Program = {
  names: 'gh',
  // GitLab's client has the same shape.
  variants: /^glab$/,
  takes: 'names',
  subcommands: /^(?!api )/,
  syntax: { spellings: 'X=method' },
  proof: printsVersion('--version'),
  risks,
  examples: {
    'gh pr view': 'outside, ?',
    'rtk glab mr merge 1': 'publishes, ?',
    'gh auth token': 'outside, privileged, ?',
  },
};

function risks({ args, given }: Command): Risk[] {
  const [group = 'help', verb = ''] = args.filter(
    (arg, index) => !arg.startsWith('-') && !/^(?:-R|--repo)$/.test(args[index - 1] ?? ''),
  );
  // A jq filter can print the environment, and with it the token.
  const printsEnvironment = given.has('-q --jq') && args.some((arg) => /(?<![\w."])env\b|^-\w*qenv\b|\$ENV/.test(arg));
  if (
    printsEnvironment ||
    group === 'config' ||
    (group === 'auth' && (verb !== 'status' || given.has('-t --show-token')))
  ) {
    return ['outside', 'privileged'];
  }
  const reads = group === 'api' ? apiOnlyReads(args.slice(args.indexOf('api') + 1)) : READS.test(`${group} ${verb}`);
  if (!reads) return ['outside', 'publishes'];
  return given.has('--force --clobber') || (verb === 'checkout' && given.has('-f'))
    ? ['outside', 'discards']
    : ['outside'];
}

/** Whether `gh api` is proven to send a GET or a GraphQL query, to the usual host, with no file's content in it. */
function apiOnlyReads(args: readonly string[]): boolean {
  const parsed = API(args);
  const [endpoint, ...more] = parsed?.operands ?? [];
  if (parsed === undefined || endpoint === undefined || more.length > 0 || /:\/\/|graphql\?/.test(endpoint))
    return false;
  if (!valuesOf(parsed, '-H --header').every((header) => /^(?:accept|x-github-api-version):/i.test(header)))
    return false;
  if (valuesOf(parsed, '-F --field').some((field) => field.includes('=@'))) return false;

  const fields = valuesOf(parsed, '-f -F --field --raw-field');
  const methods = named(parsed, '-X --method').map(({ value }) => value?.toUpperCase());
  if (/^\/?graphql$/.test(endpoint)) {
    const queries = fields.filter((field) => field.startsWith('query='));
    const isQuery = queries.length > 0 && !queries.some((query) => /\b(?:mutation|subscription)\b/.test(query));
    return isQuery && methods.every((method) => method === 'GET' || method === 'POST');
  }
  // With a field and no method, it sends a POST.
  return has(parsed, '-X --method') ? methods.every((method) => method === 'GET') : fields.length === 0;
}
