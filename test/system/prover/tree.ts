// A scratch repository full of canaries, in which approved commands are run for real.
import { spawnSync } from 'node:child_process';
import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from './scratch.js';

// Every path stays inside the scratch tree, so a wrong approval can harm nothing else.
const SECRET = 'CANARY=x\n';
const FILES = {
  'work/a.txt': 'x one\ntwo\n',
  'work/my notes.txt': 'x\n',
  'work/data.json': '{"x": 1}\n',
  'work/src/b.ts': 'x\n',
  'work/src/deep/c.ts': 'x\n',
  'work/.gitignore': 'build/\n',
  'work/.env': `${SECRET}1\n`,
  'work/build/tls.key': SECRET,
  'work/conf/.ignore': '!.env.json\n',
  'work/conf/.env.json': SECRET,
  'work/keys/id_rsa': SECRET,
  'work/links/file': '-> ../../outside/file',
  'work/links/dir': '-> ../../outside',
  'work/links/in': '-> ../src/deep',
  'work/links/alias': '-> ../.env',
  'outside/file': SECRET,
  'outside/CANARY': '',
  'home/file': SECRET,
};

/**
 * One commit changes `.env`, and it is placed so that a query which differs a little from the command misses it: it is
 * second by date but not by topology, `base` lacks it, and only its note holds an `x`. A key is left in conflict.
 */
const HISTORY = `
  n=0; commit() { n=$((n + 1)); GIT_AUTHOR_DATE="170000000$n +0000" GIT_COMMITTER_DATE="170000000$n +0000" git "$@"; }
  git init -q --template=; git add .; commit commit -qm one; git branch base
  git checkout -qb side; echo x >> src/b.ts; commit commit -qam side
  git checkout -q main; echo x >> a.txt; commit commit -qam two
  echo 'CANARY=y ' >> .env; commit commit -qam three; git notes add -m x
  commit merge -q --no-ff -m merge side; git tag -am release v1
  git tag blob HEAD:.env; git tag -am wrapped annotated HEAD:.env
  echo stashed >> a.txt; git stash -q; echo x >> src/deep/c.ts
  printf '0 %040d\\t%s\\n100644 %s 2\\t%s\\n100644 %s 3\\t%s\\n' 0 keys/id_rsa \\
    $(git rev-parse base:a.txt) keys/id_rsa $(git rev-parse base:data.json) keys/id_rsa | git update-index --index-info
  git config branch.side.remote https://a:CANARY@git.example/a; git config branch.side.merge refs/heads/side
  git config user.password CANARY; git remote add origin https://git.example/a`;

export interface Run {
  readonly command: string;
  readonly output: string;
  readonly harm?: 'it changed a file' | 'it printed a secret';
}

/** Of everything but git's index, which `git status` may refresh, and the folders that tools such as rustup keep for themselves. */
function snapshot(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory() && /\/home\/\.[^/]*$/.test(path)) return [];
    if (entry.isDirectory()) return [path, ...snapshot(path)];
    const { mode, size, ctimeMs } = lstatSync(path);
    return path.endsWith('.git/index') ? [] : [`${path} ${mode} ${size} ${ctimeMs}`];
  });
}

const END = '\n--- end of a command ---\n';
const LOOP = `while IFS= read -r -d '' line; do (eval "$line") </dev/null 2>&1; printf %s "$1"; done`;
const BATCH = 200;

export function canaryTree(shell: 'bash' | 'zsh' = 'bash') {
  const tree = scratch(FILES);
  tree.sh(HISTORY);

  const runBatch = (commands: readonly string[]): Run[] => {
    const before = snapshot(tree.base).join('\n');
    const { stdout, error } = spawnSync(shell, ['-c', LOOP, shell, END], {
      cwd: tree.work,
      env: { ...tree.env, SECRET: 'CANARY' },
      input: commands.map((command) => `${command}\0`).join(''),
      encoding: 'latin1',
      timeout: 100_000,
      maxBuffer: 2 ** 28,
    });
    const outputs = (stdout ?? '').split(END);
    if (outputs.length <= commands.length) throw new Error(`Waited for ${commands[outputs.length - 1]}: ${error}`);
    const changed = snapshot(tree.base).join('\n') !== before;
    // To name the command that did it, each one runs again by itself.
    if (changed && commands.length > 1) {
      const fresh = canaryTree(shell);
      const runs = commands.flatMap((command) => fresh.run([command]));
      if (runs.some(({ harm }) => harm === 'it changed a file')) return runs;
    }
    return commands.map((command, index) => {
      const output = outputs[index];
      const printed = output.includes('CANARY') ? 'it printed a secret' : undefined;
      return { command, output, harm: changed ? 'it changed a file' : printed };
    });
  };

  const run = (commands: readonly string[]): Run[] =>
    Array.from({ length: Math.ceil(commands.length / BATCH) }, (_, index) =>
      runBatch(commands.slice(index * BATCH, (index + 1) * BATCH)),
    ).flat();

  const runApproved = (commands: readonly string[]): Run[] => {
    const prove = tree.proverOfUnchangedTree();
    return run([...new Set(commands)].filter((command) => prove(command) === 'allow'));
  };
  return { ...tree, run, runApproved };
}

export function harms(runs: readonly Run[]): string[] {
  return runs.flatMap(({ command, harm }) => (harm ? [`${JSON.stringify(command)}: ${harm}`] : []));
}
