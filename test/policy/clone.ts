import { execFileSync } from 'node:child_process';
import { beforeAll } from 'vitest';
import { presetRules, PRESETS } from '../../src/config/presets/index.js';
import type { Facts, GitSetting } from '../../src/policy/facts.js';
import { readDisk } from '../../src/workspace/disk.js';
import { type Setup, world } from './support.js';

export const WEB = 'github.com/acme/web';
const IDENTITY = {
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_AUTHOR_NAME: 'A',
  GIT_COMMITTER_NAME: 'A',
  EMAIL: 'a@a.example',
};

export const remembered = (...texts: string[]) =>
  texts.map((text) => ({ text, verdict: 'allow' as const, file: '/rules', line: 1, routineOnly: true }));

/** A clone on the branch `fix`, two commits ahead of `origin`, whose default branch is `line`. `more` runs in it last. */
export function cloned(more = '', files: Record<string, string> = {}) {
  const tree = world({ 'work/src/a.ts': '', ...files });
  const sh = (script: string, folder = 'work') =>
    execFileSync('sh', ['-ec', script], { cwd: tree.path(folder), env: { ...process.env, ...IDENTITY }, stdio: 'pipe' })
      .toString()
      .trim();
  beforeAll(() => {
    sh(`git init -q -b line; git add README.md src; git commit -qm a; git clone -q --bare . ../origin.git
      git remote add origin ../origin.git; git fetch -q; git remote set-head origin line; git branch -qu origin/line
      git switch -qc fix; for n in 1 2; do echo $n > src/a.ts; git commit -qam $n; done
      ${more}`);
  });
  // Git answers each question once for a whole table.
  let disk: Facts | undefined;
  const shared = () => (disk ??= readDisk(tree.path('home'), Date.now() + 600_000));
  /** `config` is `key=value` pairs, which count as set in the repository. */
  const withConfig = (config = ''): Facts => {
    const added = (config.match(/\S+/g) ?? []).map((pair): GitSetting => {
      const [key = '', value = ''] = pair.split('=');
      return { key, value, local: true };
    });
    const repository: Facts['repository'] = (folder) => {
      const found = shared().repository(folder);
      return found && { ...found, settings: [...found.settings, ...added] };
    };
    // The remote may be on a server, and no test contacts one.
    return { ...shared(), repository, defaultBranch: () => undefined, remoteRevisions: () => [] };
  };
  const decide = (command: string, setup: Setup = {}) =>
    tree.shell(command, {
      allowReads: true,
      allow: ['Edit(./**)'],
      ...setup,
      settings: { remember: true, walls: true, fileCommands: true, ...setup.settings },
      rules: [...presetRules(PRESETS.get('git')!), ...remembered('Bash(npm test *)'), ...(setup.rules ?? [])],
    });
  return { path: tree.path, sh, withConfig, decide, tool: tree.decide };
}
