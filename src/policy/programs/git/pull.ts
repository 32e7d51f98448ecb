// Which files a pull, a merge or a cherry-pick would change. That may only be known once the remote has been asked.
import type { Act } from '../../effects.js';
import type { Repository } from '../../facts.js';
import { under } from '../../paths.js';
import { strictParser } from '../../shell/options.js';
import type { Command } from '../program.js';
import { gitCommandsIn, parseGit } from './command.js';
import { changesOf } from './earlier-changes.js';
import { joined, runsGit, withMoved } from './incoming.js';
import { addressOf, BRANCH_NAME, checkoutOfGit, safePlaceFor, setting, settingsNamed } from './remotes.js';
import { isOn } from './settings.js';

const parse = strictParser({
  flags: `-p -q -r -v --autostash --ff --ff-only --no-edit --no-ff --no-rebase --no-stat --no-tags --prune --quiet
    --stat --verbose`,
  optional: '--rebase',
});

const parseMerge = strictParser({
  flags: `-n -q -v -x --autostash --commit --ff --ff-only --log --no-commit --no-edit --no-ff --no-stat --quiet --signoff
    --squash --stat --verbose`,
  values: '-m --message --mainline',
});

export function pull(command: Command): Act {
  return { says: "brings a remote's commits into your files", incoming: () => incomingFiles(command) };
}

function incomingFiles(command: Command): string[] | undefined {
  const { facts, step, words } = command;
  const [parsed, checkout] = [parse(parseGit(words).args), checkoutOfGit(command)];
  if (!parsed || !checkout?.branches || checkout.made.length > 0) return undefined;
  // What the remote has now is not what it will have by then.
  if (gitCommandsIn(step.earlier).some(({ subcommand }) => subcommand === 'push')) return undefined;
  const { top } = checkout;
  const recurses = isOn(checkout, 'submodule.recurse');
  // What the submodules would get is in other repositories.
  if (recurses && facts.submodules(top)?.length !== 0) return undefined;
  const [typedRemote, ...typedRefs] = parsed.operands;
  const lists = checkout.branches.flatMap((branch) => {
    const remote = typedRemote ?? setting(checkout, `branch.${branch}.remote`) ?? 'origin';
    const address = addressOf(remote, checkout, command);
    const place = address && safePlaceFor(remote, address, checkout, command);
    if (!place) return [undefined];
    const merged = typedRefs.length > 0 ? typedRefs : settingsNamed(checkout, `branch.${branch}.merge`);
    // With no upstream, git merges what the remote's first refspec names, unless that is a pattern.
    if (merged.length === 0 && !settingsNamed(checkout, `remote.${remote}.fetch`)[0]?.includes('*')) return [undefined];
    return merged.map((ref) => {
      const name = ref.replace(/^refs\/heads\//, '');
      const tip = BRANCH_NAME.test(name) ? facts.download(place, remote, name) : undefined;
      if (!tip) return tip === '' ? [] : undefined;
      const own = `refs/heads/${branch}`;
      // After a force-push, a rebase also drops the commits that the remote once had.
      const fork = facts
        .gitNames(top, ['merge-base', '--fork-point', `refs/remotes/${remote}/${name}`, own])?.[0]
        ?.trim();
      const [added, dropped] = [`${own}...${tip}`, `${tip}...${fork ?? tip}`].map((range) =>
        facts.gitNames(top, ['diff', '-z', '--name-only', '--no-renames', range, '--']),
      );
      if (!added || !dropped || (recurses && added.includes('.gitmodules'))) return undefined;
      return withMoved([...added, ...dropped], [`${tip}...${own}`], top, command);
    });
  });
  return joined(lists)?.map((name) => under(top, name));
}

/** `git merge`, `cherry-pick` and `revert`. */
export function merge(command: Command): Act | undefined {
  const { args } = parseGit(command.words);
  // Whoever began it has agreed to its files.
  if (/^--(?:continue|abort|skip|quit)$/.test(args.join(' '))) return undefined;
  return { says: runsGit(command), incoming: () => mergedFiles(command) };
}

function mergedFiles(command: Command): string[] | undefined {
  const { facts, step, words } = command;
  const { subcommand, args } = parseGit(words);
  const [revisions, checkout] = [parseMerge(args)?.operands, checkoutOfGit(command)];
  if (!revisions?.length || !checkout?.branches || checkout.made.length > 0) return undefined;
  const { top, branches } = checkout;
  // A pull or a merge before it has had a look of its own.
  const earlier = changesOf(step.earlier).filter(
    (git) => !/^(?:add|rm|mv|stash|checkout|switch)$/.test(git.subcommand),
  );
  if (
    earlier.some(
      (git) =>
        !/^(?:fetch|pull|merge|commit)$/.test(git.subcommand) ||
        (git.subcommand !== 'commit' && git.args.some((arg) => arg.includes(':'))),
    )
  )
    return undefined;
  const mayHaveFetched = earlier.some((git) => /^(?:fetch|pull)$/.test(git.subcommand));
  const tipsOf = (revision: string): (string | undefined)[] => {
    // Such a name means another commit after a switch or a commit.
    if (!/^\w/.test(revision) || (changesOf(step.earlier).length > 0 && /HEAD|[@~^]/.test(revision)))
      return [undefined];
    if (!mayHaveFetched || facts.gitRef(top, `refs/heads/${revision}`)) return [revision];
    const tip = tipOf(revision, checkout, command);
    return tip === '' ? [revision] : [revision, tip];
  };
  const lists = revisions.flatMap(tipsOf).flatMap((tip) =>
    branches.map((branch) => {
      const query =
        subcommand === 'merge'
          ? ['diff', `refs/heads/${branch}...${tip}`]
          : ['log', '--no-walk', '-m', '--format=', '--no-show-signature', tip!];
      const names = tip ? facts.gitNames(top, [...query, '-z', '--name-only', '--no-renames', '--']) : undefined;
      const ours =
        subcommand === 'merge'
          ? [`${tip}...refs/heads/${branch}`]
          : [tip?.split(/\.{2,3}/).at(-1) || 'HEAD', `refs/heads/${branch}`];
      return names && withMoved(names, ours, top, command);
    }),
  );
  return joined(lists)?.map((name) => under(top, name));
}

/** The commit that a name such as `origin/main` will mean after a fetch. Empty if the remote has no such branch. */
export function tipOf(revision: string, repository: Repository, command: Command): string | undefined {
  const [, remote = '', name = ''] = /^([^/]+)\/(.+)$/.exec(revision) ?? [];
  const address = BRANCH_NAME.test(name) && addressOf(remote, repository, command);
  const place = address && safePlaceFor(remote, address, repository, command);
  return place ? command.facts.download(place, remote, name) : undefined;
}
