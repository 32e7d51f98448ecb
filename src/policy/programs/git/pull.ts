// Which files a pull would change. That is only known once the remote has been asked.
import type { Act } from '../../effects.js';
import { under } from '../../paths.js';
import { strictParser } from '../../shell/options.js';
import type { Command } from '../program.js';
import { gitCommandsIn, parseGit } from './command.js';
import { addressOf, BRANCH_NAME, checkoutOfGit, safePlaceFor, setting, settingsNamed } from './remotes.js';

const parse = strictParser({
  flags: `-p -q -r -v --autostash --ff --ff-only --no-edit --no-ff --no-rebase --no-stat --no-tags --prune --quiet
    --stat --verbose`,
  optional: '--rebase',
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
      return added && dropped && [...added, ...dropped];
    });
  });
  return lists.includes(undefined) ? undefined : lists.flatMap((names) => names!.map((name) => under(top, name)));
}
