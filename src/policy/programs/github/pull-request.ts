// Work on a pull request: opening it, editing it and answering its reviews. Nothing else that gh sends gets a rule.
import type { Act } from '../../effects.js';
import type { Repository } from '../../facts.js';
import { under } from '../../paths.js';
import { quoted } from '../../reasons.js';
import { type Arguments, optionParser, valuesOf } from '../../shell/options.js';
import { isLiteral } from '../../shell/step.js';
import { addressOf, checkoutOf, remoteNames, setting } from '../git/remotes.js';
import type { Command } from '../program.js';
import { apiRequest, type Request } from './api.js';

const [TEXT, ABOUT] = ['-R -b -F --repo --body --body-file', '-t -B -m --title --base --milestone'];
const CREATE = optionParser({
  flags: '-d -f --draft --fill --fill-first --fill-verbose',
  values: `${TEXT} ${ABOUT} -H -a -l -r --head --assignee --label --reviewer`,
});
const EDIT = optionParser({
  values: `${TEXT} ${ABOUT} --add-assignee --add-label --add-reviewer --remove-assignee --remove-label --remove-reviewer`,
});
const VERBS = new Map([
  ['create', { says: 'opens', parse: CREATE }],
  ['edit', { says: 'edits', parse: EDIT }],
  ['comment', { says: 'comments on', parse: optionParser({ flags: '--edit-last', values: TEXT }) }],
  ['ready', { says: 'asks for a review of', parse: optionParser({ flags: '--undo', values: '-R --repo' }) }],
]);
/** Bots merge, approve and deploy on a comment, and on any label that a team has chosen, or its removal. */
const FOR_A_BOT =
  /^[ \t]*(?:\/|@\S+ +|bors +)(?:merge|queue|squash|approve|lgtm|close|deploy|release|land|ship(?:-?it)?|r\+)(?![\w/])/im;
const DESCRIPTIVE_LABEL =
  /^(?:(?:type|kind)[:/] ?)?(?:bug(?:fix)?|fix|enhancement|feat(?:ure)?|doc(?:s|umentation)|chore|refactor(?:ing)?|test(?:s|ing)?|perf(?:ormance)?|question)$/i;

export function pullRequestWork(command: Command): Act | undefined {
  const [group, ...args] = command.args;
  const request = group === 'api' ? apiRequest(args) : group === 'pr' ? prRequest(args) : undefined;
  const checkout = request && checkoutOf(command);
  if (!request || !checkout) return undefined;
  const { number, ids, head, files, texts } = request;
  const remotes = remotesOf(checkout, command);
  const named = request.repository?.toLowerCase().replace(/^https:\/\/|\.git$/g, '');
  const repository = named?.replace(/^(?=[^/]+\/[^/]+$)/, 'github.com/') ?? remotes[0];
  if (repository === undefined) return undefined;

  const subject = request.says === 'opens' ? 'a pull request' : number ? `pull request ${number}` : 'a pull request';
  const says = `${request.says} ${subject} in ${quoted(repository.replace(/^github\.com\//, ''))}`;
  if (!remotes.includes(repository)) return { says: `${says}, which is not this repository` };
  const { input, folders } = command.step;
  const contents = files.map((file) =>
    file === '-' ? input?.value : command.facts.readText(under(folders[0]!, file)),
  );
  if ([...texts, ...contents].some((text) => FOR_A_BOT.test(text ?? '')))
    return { says: `${says}, with a command for a bot` };
  const { branches } = checkout;
  if (head !== undefined && !branches?.includes(head)) return { says: `${says}, for the branch ${quoted(head)}` };
  if (files.includes('-') && !(input && isLiteral(input))) return { says };

  // The question goes out with the user's login, so never to a host that only a command has named.
  const isKnown = (root: string): boolean => {
    const own = command.facts.repository(root);
    return own !== undefined && remotesOf(own, command).includes(repository);
  };
  const isOwn = (id: string): boolean =>
    branches?.length === 1 &&
    command.roots.some(isKnown) &&
    command.facts.isOfPullRequest(id, repository, branches[0]!, remotes);
  const rules = (): string[] => [
    ...([...ids, ...(number ? [number] : [])].every(isOwn) ? [`PullRequest(${repository})`] : []),
    ...(number && !request.mayBeIssue ? [`PullRequest(${repository}#${number})`] : []),
  ];
  const isFixed = named !== undefined && number !== undefined && head === undefined && files.length === 0;
  return { says, rules, ...(isFixed && { isFixed }), sends: files.filter((file) => file !== '-') };
}

function prRequest([verb = '', ...args]: readonly string[]): Request | undefined {
  const known = VERBS.get(verb);
  const parsed = known?.parse(args);
  if (!parsed || parsed.operands.length > (verb === 'create' ? 0 : 1)) return undefined;
  const labels = valuesOf(parsed, '-l --label --add-label --remove-label').flatMap((list) => list.split(','));
  if (!labels.every((label) => DESCRIPTIVE_LABEL.test(label))) return undefined;
  const [selector] = parsed.operands;
  const [, inUrl, number] = /^(?:https:\/\/(.+)\/pull\/|#)?(\d+)$/.exec(selector ?? '') ?? [];
  const [repository, head] = [
    inUrl ?? lastOf(parsed, '-R --repo'),
    number ? undefined : (selector ?? lastOf(parsed, '-H --head')),
  ];
  const [files, texts] = [valuesOf(parsed, '-F --body-file'), valuesOf(parsed, '-b --body')];
  return { says: known!.says, repository, number, head, ids: [], files, texts };
}

function lastOf(parsed: Arguments, names: string): string | undefined {
  return valuesOf(parsed, names).at(-1);
}

/** The repositories of the remotes. The first is the one that gh takes when it is given none. */
function remotesOf(checkout: Repository, command: Command): string[] {
  const names = remoteNames(checkout);
  const chosen = (name: string): string | undefined => setting(checkout, `remote.${name}.gh-resolved`);
  // `gh repo set-default` may name a repository that is no remote's.
  if (names.some((name) => (chosen(name) ?? 'base') !== 'base')) return [];
  const rank = (name: string): number => (chosen(name) ? 4 : 0) + ['origin', 'github', 'upstream'].indexOf(name);
  const addresses = names
    .sort((a, b) => rank(b) - rank(a) || a.localeCompare(b))
    .map((name) => addressOf(name, checkout, command));
  return addresses.every((each) => each !== undefined)
    ? addresses.filter((each) => /^[^/]+\/[^/]+\/[^/]+$/.test(each)).map((each) => each.toLowerCase())
    : [];
}
