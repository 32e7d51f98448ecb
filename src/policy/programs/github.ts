import { optionParser, valuesOf } from '../shell/options.js';
import { type Command, holds, type Program } from './program.js';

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
  spellings: 'X=method',
  version: '--version',
  risks: {
    outside: true,
    privileged: printsSecret,
    publishes: (command) => !printsSecret(command) && !onlyReads(command),
    discards: (command) =>
      onlyReads(command) &&
      command.given.has(subjectOf(command).endsWith(' checkout') ? '-f --force' : '--force --clobber'),
  },
  examples: { 'gh pr view': 'outside, ?', 'rtk glab mr merge 1': 'publishes, ?' },
};

/** Its group and its verb, such as `pr view`. */
function subjectOf({ args }: Command): string {
  const words = args.filter((arg, index) => !arg.startsWith('-') && !/^(?:-R|--repo)$/.test(args[index - 1] ?? ''));
  return `${words[0] ?? 'help'} ${words[1] ?? ''}`;
}

function printsSecret(command: Command): boolean {
  const subject = subjectOf(command);
  // A jq filter can print the environment, and with it the token.
  if (command.given.has('-q --jq') && holds(/(?<![\w."])env\b|^-\w*qenv\b|\$ENV/, command)) return true;
  return subject === 'auth status' ? command.given.has('-t --show-token') : /^(?:auth|config) /.test(subject);
}

function onlyReads(command: Command): boolean {
  const [{ args }, subject] = [command, subjectOf(command)];
  return subject.startsWith('api ') ? apiOnlyReads(args.slice(args.indexOf('api') + 1)) : READS.test(subject);
}

/** Whether `gh api` is proven to send a GET or a GraphQL query, to the usual host, with no file's content in it. */
function apiOnlyReads(args: readonly string[]): boolean {
  const parsed = API(args);
  const endpoint = parsed?.operands.length === 1 ? parsed.operands[0]! : undefined;
  if (parsed === undefined || endpoint === undefined || /:\/\/|graphql\?/.test(endpoint)) return false;
  if (valuesOf(parsed, '-H --header').some((header) => !/^(?:accept|x-github-api-version):/i.test(header)))
    return false;
  if (valuesOf(parsed, '-F --field').some((field) => field.includes('=@'))) return false;

  const fields = valuesOf(parsed, '-f -F --field --raw-field');
  const methods = valuesOf(parsed, '-X --method').map((method) => method.toUpperCase());
  if (/^\/?graphql$/.test(endpoint)) {
    const queries = fields.filter((field) => field.startsWith('query='));
    const isQuery = queries.length > 0 && !queries.some((query) => /\b(?:mutation|subscription)\b/.test(query));
    return isQuery && methods.every((method) => method === 'GET' || method === 'POST');
  }
  // With a field and no method, it sends a POST.
  return methods.length > 0 ? methods.every((method) => method === 'GET') : fields.length === 0;
}
