import type { Program } from '../program.js';
import { parseGit, SYNTAX } from './command.js';
import { hiddenCommands } from './other-programs.js';
import { proof } from './proof.js';
import { risks } from './risks.js';
import { touches } from './unproven.js';

export const git: Program = {
  names: 'git',
  // Each subcommand is also a program of its own.
  variants: /^git-/,
  takes: 'names',
  subcommands: /^(?:stash|remote|worktree|submodule|bisect|lfs|notes|sparse-checkout|rebase) |^reset HEAD$/,
  syntax: SYNTAX,
  hides: hiddenCommands,
  constant: (args, folder, facts) =>
    args.join('\0') === 'rev-parse\0--show-toplevel' && facts.canEnter(folder)
      ? facts.repository(folder)?.top
      : undefined,
  proof,
  touches: (call) => touches(parseGit(call.words)!, call),
  risks: (command) => risks(parseGit(command.words)!, command),
  examples: {
    'git show HEAD:README.md': 'list ., read README.md',
    'git -C src reset -q --har HEAD~1': 'discards, rewrites, ?',
    'git push': 'publishes, outside, ?',
    'git -c core.hooksPath=a commit': 'changes-settings, program-in-setting, ?',
  },
};
