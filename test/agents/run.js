// Installs the real agents, then runs the live tests where they can reach nothing but loopback and see no other process.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, rmdirSync } from 'node:fs';
import { installedVersion, isNewest, PINS, prefixOf } from './packages.js';

function run(command, args) {
  const { status, error } = spawnSync(command, args, { stdio: 'inherit' });
  if (error) console.error(`Cannot run ${command}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

if (process.platform !== 'linux' || Number(process.versions.node.split('.')[0]) < 22) {
  console.error('The live agents need Linux (unshare, ip) and Node 22 or later.');
  process.exit(1);
}
for (const { folder, name, version } of PINS) {
  const install = ['install', '--no-package-lock', '--no-audit', '--no-fund', '--prefix', prefixOf(folder)];
  if (isNewest(folder)) {
    run('npm', [...install, `${name}@latest`]);
    console.log(`${name}: trying ${installedVersion(folder)}, where ${version} is pinned`);
  } else if (installedVersion(folder) !== version) run('npm', install);
}
const asRoot = process.getuid() === 0 ? [] : ['--map-root-user'];
const isolated = [...asRoot, '--net', '--pid', '--fork', '--mount-proc', '--kill-child'];
const vitest = ['node_modules/vitest/vitest.mjs', 'run', '--project', 'agents', ...process.argv.slice(2)];
// Codex's sandbox leaves these mount points behind if it is killed, and a `/tmp/.git` misleads every later test.
const mountPoints = ['/tmp/.git', '/tmp/.codex', '/tmp/.agents'].filter((path) => !existsSync(path));
process.on('exit', () => {
  for (const path of mountPoints) if (existsSync(path) && readdirSync(path).length === 0) rmdirSync(path);
});
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
// The shell stays as process 1, where it collects the orphans.
run('unshare', [...isolated, 'sh', '-c', 'ip link set lo up && "$@"; exit $?', 'sh', process.execPath, ...vitest]);
