import type { Act } from '../../effects.js';
import { quoted } from '../../reasons.js';
import { type Command, holds, type Program } from '../program.js';
import { apiOnlyReads } from './api.js';
import { pullRequestWork } from './pull-request.js';

/** What changes nothing on the server. */
const READS =
  /^(?:(?:search|status|help|browse|completion|version) |\S+ (?:list|ls|view|status|diff|checks|watch|checkout|clone|download|get)$)/;
const THINGS = new Map(Object.entries({ pr: 'pull request', issue: 'issue', release: 'release', repo: 'repository' }));
const LABEL_OPTION = /^(?:-l|--(?:add-|(remove-))?label)(?:=?(.+))?$/s;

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
    'prints-secret': (command) => printsSecret(command) && (onlyReads(command) || subjectOf(command) === 'auth token'),
    publishes: (command) => !printsSecret(command) && !onlyReads(command),
    discards: (command) =>
      onlyReads(command) &&
      command.given.has(subjectOf(command).endsWith(' checkout') ? '-f --force' : '--force --clobber'),
  },
  act: (command) => (command.name === 'gh' && pullRequestWork(command)) || checkout(command) || inWords(command),
  examples: { 'gh pr view': 'outside, ?', 'rtk glab mr merge 1': 'publishes, ?' },
};

/** Its group and its verb, such as `pr view`. */
function subjectOf({ args }: Command): string {
  const words = args.filter((arg, index) => !arg.startsWith('-') && !/^(?:-R|--repo)$/.test(args[index - 1] ?? ''));
  return `${words[0] ?? 'help'} ${words[1] ?? ''}`;
}

/** Only the server knows which branch that is, and a stranger's may bring hooks or an agent's settings. */
function checkout(command: Command): Act | undefined {
  if (!/^(?:pr|mr) checkout$/.test(subjectOf(command))) return undefined;
  return { says: "brings a pull request's commits into your files", incoming: () => undefined, isFixed: true };
}

/** `gh pr merge 12` "merges pull request 12". */
function inWords({ args, given }: Command): Act | undefined {
  const [group = '', verb = '', first = '-'] = args;
  if (!THINGS.has(group) || !/^(?:merge|close|reopen|review|create|delete|edit|archive)$/.test(verb)) return undefined;
  const thing = THINGS.get(group)!;
  const some = `${verb !== 'create' ? 'the' : group === 'issue' ? 'an' : 'a'} ${thing}`;
  const isReview = verb === 'review';
  const which = isReview && /^(?:-[acr]|--approve|--comment|--request-changes)$/.test(first) ? (args[3] ?? '-') : first;
  const review = given.has('-a --approve') ? 'approves' : given.has('-r --request-changes') && 'requests changes to';
  const labels = args.flatMap((arg, at) => {
    const [option, removes, value = args[at + 1] ?? ''] = LABEL_OPTION.exec(arg) ?? [];
    return option ? `, and ${removes ? 'removes' : 'adds'} the label ${quoted(value)}` : [];
  });
  const subject = which.startsWith('-') ? some : `${thing} ${quoted(which)}`;
  return { says: `${(isReview && review) || `${verb}s`} ${subject}${labels.join('')}` };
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
