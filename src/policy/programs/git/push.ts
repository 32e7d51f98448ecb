// Where a push really goes. Only an ordinary push of work branches gets a rule, and that names the remote's address.
import { isCredential } from '../../credentials.js';
import type { Act } from '../../effects.js';
import { quoted } from '../../reasons.js';
import { has, strictParser } from '../../shell/options.js';
import type { Command } from '../program.js';
import { gitCommandsIn, parseGit, realFolderOf } from './command.js';
import { changesOf, uncommittedFiles } from './earlier-changes.js';
import {
  addressOf,
  BRANCH_NAME,
  type Checkout,
  checkoutOfGit,
  safePlaceFor,
  setting,
  settingsNamed,
} from './remotes.js';
import { isOn, repositoryRefusal } from './settings.js';

const parse = strictParser({
  flags: '-n -q -u -v --atomic --dry-run --no-follow-tags --porcelain --progress --quiet --set-upstream --verbose',
});
const MORE_THAN_A_PUSH = {
  '--mirror': 'overwrites and deletes refs to mirror this repository',
  '--delete --prune': 'deletes branches or tags',
  '--force --force-with-lease': 'force-pushes, which can overwrite commits',
  '--tags --follow-tags': 'pushes tags',
  '--all --branches': 'pushes every branch',
  '--no-verify': 'pushes without the pre-push hook',
};
/** Teams deploy from these or build on them, whichever is the default. */
const SHARED =
  /^(?:main|master|trunk|dev|develop|development|next|stable|staging|prod|production|gh-pages|releases?(?:[/-].*)?|v?\d+\.[\dx.]+)$/i;

/** A local branch or `HEAD`, and the remote's branch that it becomes. */
type Route = readonly [from: string, to: string];

export function push(command: Command): Act {
  const { args, given } = parseGit(command.words);
  const typed = given.operands.length > 0 ? ` (${quoted(given.operands.join(' '))})` : '';
  const more = Object.entries(MORE_THAN_A_PUSH).find(([options]) => given.has(options));
  if (more) return { says: more[1] + typed };

  const tag = given.operands.slice(1).find((refspec) => isTag(refspec, command));
  if (tag !== undefined) return { says: `pushes the tag ${quoted(tag)}${typed}` };

  const unclear = { says: `pushes${typed}, and the broker cannot tell for sure what goes where` };
  const [parsed, checkout] = [parse(args), checkoutOfGit(command)];
  if (!parsed || !checkout) return unclear;
  // If a value turned out empty, `$a:b` would delete a branch.
  if (/[$`]/.test(command.step.text) && parsed.operands.some((each) => each.includes(':'))) return unclear;
  const [remote = defaultRemote(checkout), ...refspecs] = parsed.operands;
  const address = remote === undefined ? undefined : addressOf(remote, checkout, command, true);
  if (remote === undefined || address === undefined) return unclear;
  if (isOn(checkout, `remote.${remote}.mirror`)) return { says: `${MORE_THAN_A_PUSH['--mirror']} (${remote})` };
  const routes = routesOf(refspecs, remote, checkout, command);
  const place = safePlaceFor(remote, address, checkout, command);
  const sent = routes && outgoing(routes, remote, place, checkout, command);
  if (!routes || !sent) return unclear;

  const says = `pushes ${sent.commits} to ${routes.map(([, to]) => `${remote}/${to}`).join(' or ')}`;
  const defaults = defaultBranches(remote, place, checkout, command);
  const goesTo = (test: (branch: string) => boolean): boolean => routes.some(([, to]) => test(to));
  const credential = sent.files.find(isCredential);
  const submodules =
    setting(checkout, 'push.recursesubmodules') ?? (isOn(checkout, 'submodule.recurse') ? 'yes' : 'no');
  const unusual = [
    credential !== undefined && `with the credential ${quoted(credential)}`,
    goesTo((to) => defaults.includes(to.toLowerCase())) && 'the default branch',
    goesTo((to) => SHARED.test(to)) && 'a shared branch',
    defaults.length === 0 && 'which may be the default branch',
    isOn(checkout, 'push.followtags') && !has(parsed, '--no-follow-tags') && 'with their tags',
    !/^(?:no|false|check)$/.test(submodules) &&
      command.facts.submodules(checkout.top)?.length !== 0 &&
      'with submodules',
    setting(checkout, 'push.pushoption') !== undefined && 'with options for the server',
  ].find((each) => each !== false);
  return unusual ? { says: `${says}, ${unusual}` } : { says, rules: () => [`Push(${address})`] };
}

function isTag(refspec: string, { words, step, facts }: Command): boolean {
  const name = refspec.split(':')[0]!;
  const isMade = gitCommandsIn(step.earlier).some(
    (git) =>
      git.subcommand === 'tag' &&
      git.args.find((arg, at) => !arg.startsWith('-') && !/^-\w*[mFu]$/.test(git.args[at - 1] ?? '')) === name,
  );
  const folder = realFolderOf(parseGit(words), step.folders[0], facts);
  const top = folder ? facts.repository(folder)?.top : undefined;
  return (
    isMade || /(?:^|:)refs\/tags\//.test(refspec) || (!!top && facts.gitRef(top, `refs/tags/${name}`) !== undefined)
  );
}

function defaultRemote(checkout: Checkout): string | undefined {
  const remotes = checkout.branches?.map(
    (name) => setting(checkout, `branch.${name}.pushremote`, 'remote.pushdefault', `branch.${name}.remote`) ?? 'origin',
  );
  return checkout.made.length === 0 && new Set(remotes).size === 1 ? remotes![0] : undefined;
}

function routesOf(
  typed: readonly string[],
  remote: string,
  checkout: Checkout,
  { facts }: Command,
): Route[] | undefined {
  const { top, branches, made } = checkout;
  const configured = settingsNamed(checkout, `remote.${remote}.push`);
  const mode = setting(checkout, 'push.default') ?? 'simple';
  const followsUpstream = /^(?:upstream|tracking)$/.test(mode) && configured.length === 0;
  // Without a colon, the config has a say in where a branch goes.
  if (configured.length > 0 && typed.some((spec) => !spec.includes(':'))) return undefined;
  const refspecs = typed.length > 0 ? typed : configured;
  if (refspecs.length === 0 && !followsUpstream && !/^(?:simple|current)$/.test(mode)) return undefined;

  const short = (name: string): string => name.replace(/^refs\/heads\//, '');
  // A tag of the same name would go instead, and a symbolic branch goes where it points.
  const isBranch = (name: string): boolean =>
    facts.gitRef(top, `refs/tags/${name}`) === undefined &&
    (made.includes(name) || facts.gitRef(top, `refs/heads/${name}`) === `refs/heads/${name}`);
  const upstreamOf = (name: string): string =>
    made.includes(name) ? '' : short(settingsNamed(checkout, `branch.${name}.merge`).join() || name);
  const routes = (refspecs.length > 0 ? refspecs : (branches ?? [''])).flatMap((spec): Route[] => {
    const [from = '', to, ...rest] = spec.split(':').map(short);
    if (rest.length > 0 || (from !== 'HEAD' && !isBranch(from))) return [['', '']];
    if (to !== undefined) return [[from, to]];
    if (from === 'HEAD') return (branches ?? ['']).map((name) => [name, name]);
    return [[from, followsUpstream ? upstreamOf(from) : from]];
  });
  const isPlain = ([from, to]: Route): boolean => (from === 'HEAD' || BRANCH_NAME.test(from)) && BRANCH_NAME.test(to);
  return routes.every(isPlain) ? routes : undefined;
}

/** The commits by which the remote's branches move, in words, and the files in those that it does not have yet. */
function outgoing(
  routes: readonly Route[],
  remote: string,
  place: string | undefined,
  checkout: Checkout,
  { facts, step }: Command,
): { commits: string; files: readonly string[] } | undefined {
  const earlier = changesOf(step.earlier).filter(({ subcommand }) => !/^(?:push|fetch)$/.test(subcommand));
  // An earlier merge or switch may bring in the commits of any branch.
  const mayBeAny = earlier.some(({ subcommand }) => !/^(?:add|rm|mv|commit)$/.test(subcommand));
  const startOf = ([from]: Route): string => (from === 'HEAD' ? from : `refs/heads/${from}`);
  const starts = mayBeAny ? ['HEAD', '--branches'] : routes.map(startOf);
  const query = [
    'log',
    '-z',
    '-c',
    '--format=',
    '--name-only',
    '--no-renames',
    '--no-show-signature',
    '--diff-filter=d',
  ];
  // A command can write `refs/remotes`, so those serve only for the count.
  const unsent = ['--ignore-missing', ...starts, '--not', ...facts.remoteRevisions(place, remote), '--'];
  const committed = facts.gitNames(checkout.top, [...query, ...unsent]);
  const stages = gitCommandsIn(step.earlier).some(({ subcommand }) => /^(?:add|mv|commit)$/.test(subcommand));
  const staged = !stages
    ? []
    : repositoryRefusal(checkout, facts)
      ? undefined
      : uncommittedFiles(earlier, checkout, facts);
  const gainedBy = (route: Route): string[] => {
    const before = facts.gitRef(checkout.top, `refs/remotes/${remote}/${route[1]}`) ?? `--remotes=${remote}`;
    const range = ['--ignore-missing', startOf(route), '--not', before, '--'];
    return facts.gitNames(checkout.top, ['rev-list', ...range])?.[0]?.match(/\w+/g) ?? [];
  };
  const count = earlier.length > 0 ? 0 : new Set(routes.flatMap(gainedBy)).size;
  const commits =
    count > 0 ? `${count} commit${count > 1 ? 's' : ''}` : earlier.length > 0 ? 'the new commits' : 'no new commit';
  return committed && staged && { commits, files: [...committed, ...staged] };
}

/** What the clone has recorded, and what the remote says now: the record may be old, and a command can change it. */
function defaultBranches(remote: string, place: string | undefined, checkout: Checkout, command: Command): string[] {
  const prefix = `refs/remotes/${remote}/`;
  const recorded = command.facts.gitRef(checkout.top, `${prefix}HEAD`);
  const isRecorded = recorded?.startsWith(prefix) && recorded !== `${prefix}HEAD`;
  const names = [
    isRecorded ? recorded!.slice(prefix.length) : undefined,
    place && command.facts.defaultBranch(place, remote),
  ];
  return names.flatMap((name) => name?.toLowerCase() ?? []);
}
