// Turns a layout into a Seatbelt profile. Of the rules that match an operation, the last decides.
import { readdirSync, readFileSync } from 'node:fs';
import { realOrUndefined } from '../../workspace/worktree-records.js';
import type { Job } from '../layout/job.js';
import type { Layout } from '../layout/layout.js';
import { foldersAbove, isInsideAny } from '../paths.js';

const BASE = new URL('base.sb', import.meta.url);
const DEVICES = ['/dev/null', '/dev/stdout', '/dev/stderr', '/dev/tty', '/dev/dtracehelper'];
/** Settings that run code later. Unlike a mount, a pattern also guards those in a folder that the command makes. */
const SETTINGS_ANYWHERE = [
  String.raw`/\.(gitconfig|gitmodules|bashrc|bash_profile|zshrc|zprofile|profile|ripgreprc|mcp\.json|git/config)(/|$)`,
  String.raw`/\.(vscode|idea|claude/commands|claude/agents|git/hooks)/`,
];

export function seatbeltProfile(job: Job, layout: Layout): string {
  const writable = [...layout.writable, ...job.caches.map(({ source }) => source)];
  return [
    readFileSync(BASE, 'utf8'),
    ...networkRules(job, writable),
    ...readRules(layout, writable),
    ...writeRules(layout, writable),
  ].join('\n');
}

function networkRules({ proxy, ports, unixSockets, temp }: Job, writable: readonly string[]): string[] {
  // macOS has one loopback for all, so opening it to a command's own servers would open this machine's ports too.
  const toPorts = [new URL(proxy).port, ...ports].map(
    (port) => `(allow network-outbound (remote ip "localhost:${port}"))`,
  );
  if (!unixSockets) return toPorts;
  // Nothing tells who made a socket, but only commands use their temp folder.
  const inFolders = (unixSockets === 'own' ? [temp] : writable).flatMap((path) => [
    `(allow network-bind (local unix-socket ${subpath(path)}))`,
    `(allow network-outbound (remote unix-socket ${subpath(path)}))`,
  ]);
  return [...toPorts, '(allow system-socket (socket-domain AF_UNIX))', ...inFolders];
}

function readRules({ readable, hidden, masked, links }: Layout, writable: readonly string[]): string[] {
  const topFolders = readdirSync('/', { withFileTypes: true }).filter((entry) => entry.isDirectory());
  const others = topFolders.map(({ name }) => `/${name}`).filter((path) => !['/dev', ...readable].includes(path));
  // Seatbelt leaves the real links in place, and only has to let them be followed.
  const followed = links.map(({ path }) => path).filter((path) => (realOrUndefined(path) ?? path) !== path);
  return [
    '(allow file-read*)',
    ...deepestDecides('file-read*', [...readable, ...writable, ...followed], [...others, ...hidden, ...masked]),
    // `realpath` looks at each folder on the way. This does not list one.
    '(allow file-read-metadata (vnode-type DIRECTORY))',
  ];
}

function writeRules({ hidden, unwritable, masked }: Layout, writable: readonly string[]): string[] {
  const guarded = [...unwritable, ...masked];
  const filters = [...guarded.map(subpath), ...SETTINGS_ANYWHERE.map((pattern) => `(regex ${text(pattern)})`)];
  // A guard holds a path, so no folder on the way to one may be moved away or put in place.
  const pins = new Set([...hidden, ...guarded].flatMap(foldersAbove).filter((path) => isInsideAny(path, writable)));
  return [
    ...deepestDecides('file-write*', [...DEVICES, ...writable], hidden),
    ...filters.map((filter) => `(deny file-write* ${filter})`),
    ...[...pins].map((path) => `(deny file-write-unlink file-write-create (literal ${text(path)}))`),
  ];
}

/** For one and the same path, the denial comes last. */
function deepestDecides(operation: string, allowed: readonly string[], denied: readonly string[]): string[] {
  return [...allowed.map((path) => ['allow', path] as const), ...denied.map((path) => ['deny', path] as const)]
    .toSorted(([, first], [, second]) => first.length - second.length)
    .map(([verdict, path]) => `(${verdict} ${operation} ${subpath(path)})`);
}

function subpath(path: string): string {
  return `(subpath ${text(path)})`;
}

function text(value: string): string {
  return `"${value.replace(/["\\]/g, '\\$&')}"`;
}
