// The machine's own tools, and those of which little has to be known.
import { registryRisks } from './packages.js';
import { afterRunWord, anyArg, type Program, RUNS_TASK } from './program.js';
import { printsVersion } from './version.js';

export const system: Program[] = [
  {
    names: 'pkexec run0 security op pass vault printenv',
    risks: () => ['privileged'],
    examples: { printenv: 'privileged, ?' },
  },
  { names: 'apt apt-get brew', subcommands: RUNS_TASK, mayRunFrom: afterRunWord },
  { names: 'dnf yum apk conda', mayRunFrom: afterRunWord },
  { names: 'gem', risks: registryRisks },
  { names: 'pkill killall', subcommands: RUNS_TASK, mayRunFrom: () => Infinity },
  { names: 'open', subcommands: RUNS_TASK },
  { names: 'info tldr help whereis pgrep', mayRunFrom: () => Infinity },
  { names: 'man', mayRunFrom: (command) => (anyArg(command, /^(?:-[PH]|--(?:pager|html))/) ? 1 : Infinity) },
  {
    names: 'hg svn jj',
    risks: ({ given }) => [/^(?:revert|restore|abandon|strip)$/.test(given.operands[0] ?? '') && 'discards'],
  },
  { names: 'gcc g++ cc clang cmake', syntax: { oneDash: true }, proof: printsVersion('--version') },
  { names: 'java javac', syntax: { oneDash: true }, proof: printsVersion('--version -version') },
  { names: 'openssl ffmpeg xcodebuild', syntax: { oneDash: true } },
  { names: 'shellcheck', takes: 'tests' },
];
