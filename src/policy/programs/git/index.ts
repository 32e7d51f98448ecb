import type { Program } from '../program.js';
import { expandAlias } from './aliases.js';
import { parseGit, SYNTAX, withoutPlainOptions } from './command.js';
import { hiddenCommands } from './other-programs.js';
import { proof } from './proof.js';
import { merge, pull } from './pull.js';
import { push } from './push.js';
import { currentBranch } from './remotes.js';
import { loss, RISKS, sparseCheckout } from './risks.js';
import { stash } from './stash.js';
import { switchBranch } from './switch.js';
import { appliesPatch, touches } from './unproven.js';

const ACTS = new Map(
  Object.entries({
    pull,
    push,
    merge,
    'cherry-pick': merge,
    revert: merge,
    checkout: switchBranch,
    switch: switchBranch,
    stash,
    'sparse-checkout': sparseCheckout,
  }),
);

export const git: Program = {
  ...SYNTAX,
  names: 'git',
  // Each subcommand is also a program of its own.
  variants: /^git-/,
  takes: 'names',
  subcommands: /^(?:stash|remote|worktree|submodule|bisect|lfs|notes|sparse-checkout|rebase) |^reset HEAD$/,
  plainOptions: withoutPlainOptions,
  hides: hiddenCommands,
  expands: expandAlias,
  constant: (args, folder, facts, step) =>
    args.join('\0') === 'rev-parse\0--show-toplevel' && facts.canEnter(folder)
      ? facts.repository(folder)?.top
      : currentBranch(args, folder, facts, step),
  proof,
  risks: RISKS,
  act: (command) => ACTS.get(parseGit(command.words).subcommand)?.(command) ?? loss(command),
  writesUnnamed: appliesPatch,
  touches,
  examples: {
    'git show HEAD:README.md': 'list ., read README.md',
    'git -C src reset -q --har HEAD~1': 'discards, rewrites, ?',
    'git push': 'outside, publishes, ?',
    'git -c core.hooksPath=a commit': 'changes-settings, program-in-setting, ?',
  },
};
