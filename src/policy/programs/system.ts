// The machine's own tools, and what the package managers of all languages have in common.
import { beforeDashes } from '../shell/options.js';
import { type Program, verb } from './program.js';

const GLOBAL = /^(?:-g|global|--(?:global|user|system|location=global))$/;
const usesRegistry = verb(
  /^(?:publish|unpublish|pub|push|yank|(?:un)?deprecate|dist-tags?|owner|access|org|team|profile|token|login|adduser)$/,
);

export const REGISTRY_RISKS: Program['risks'] = { publishes: usesRegistry, outside: usesRegistry };
/** As with `npm install -g` and `pip config set`. */
export const changesSetup: Program['risks'] = {
  'changes-user-setup': ({ args }) =>
    /^(?:set|config(?! (?:list|ls|get)(?: |$)))(?: |$)/.test(args.join(' ')) ||
    beforeDashes(args).some((arg) => GLOBAL.test(arg)),
};
export const PACKAGE_RISKS: Program['risks'] = { ...REGISTRY_RISKS, ...changesSetup };

export const system: Program[] = [
  { names: 'pkexec run0 security op pass vault printenv', risks: { privileged: true } },
  { names: 'apt apt-get brew dnf yum apk conda', subcommands: true, examples: { 'brew install sudo a': '?' } },
  { names: 'gem', risks: REGISTRY_RISKS },
  { names: 'pkill killall', subcommands: true, mayRun: false },
  { names: 'open', subcommands: true, mayRun: true },
  { names: 'info tldr help whereis pgrep', mayRun: false },
  { names: 'man', mayRun: /^(?:-[PH]|--(?:pager|html))/ },
  { names: 'hg svn jj', risks: { discards: verb(/^(?:revert|restore|abandon|strip)$/) } },
  { names: 'gcc g++ cc clang cmake', oneDash: true, version: '--version' },
  { names: 'java javac', oneDash: true, version: '--version -version' },
  { names: 'openssl ffmpeg xcodebuild', oneDash: true },
  { names: 'shellcheck', takes: 'tests' },
];
