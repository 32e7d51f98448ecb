// The kernel does not report what it refused, so that is read from the errors that the command printed.
import { basename, relative, resolve } from 'node:path';
import { isInside } from '../../policy/paths.js';
import type { Launch } from '../planner/messages.js';
import { isInsideAny, statsOf } from '../paths.js';

const MAX_NAMED = 3;
const MAX_LINE = 500;
const REFUSED_WRITE = /read-only file system|EROFS|resource busy|EBUSY/i;
const NAMED_PATH = /(?<=^|[\s'"‘`(=])(?:\/|\.\.\/)[^\s'"’`:,)]+/g;

/** Errors that may have other causes, and so are explained only when the command has failed. */
const SYMPTOMS: readonly (readonly [RegExp, string])[] = [
  [
    REFUSED_WRITE,
    "a write: only the workspace and $TMPDIR are writable, less credentials, git's config and hooks, agents' settings, what an Edit rule covers and what is too large for a checkpoint",
  ],
  [
    /network is unreachable|ENETUNREACH|could not resolve|EAI_AGAIN|failure in name resolution/i,
    'the network: only what goes through $HTTPS_PROXY gets out, for which Node needs NODE_USE_ENV_PROXY=1',
  ],
  [
    /operation not permitted|EPERM/i,
    'a system call, perhaps: a command has no privileges, and cannot start a sandbox of its own',
  ],
];

const SEEKS_OWNER =
  /(?:^|[;&|(`\n]|\b(?:sudo|npx|if|do|then|xargs))\s*(?:lsof|fuser|kill-port|(?:ss|netstat)(?: +-\S+)* +-\w*p\w*)(?:\s|$)/;

/** A command that could look into another's open files could also use its mounts. These programs then find nothing, in silence. */
export function portOwnerNotes(command: string): string[] {
  const note =
    'In the sandbox lsof, fuser and ss cannot tell which process of an earlier command has a port or a file open, so they missed any. Find it with "pgrep -af NAME" and kill that pid. Processes outside the sandbox are out of sight.';
  return process.platform === 'linux' && SEEKS_OWNER.test(command) ? [note] : [];
}

export interface Evidence {
  readonly output: string;
  readonly failed: boolean;
  readonly cwd: string;
  /** The hosts that the proxy refused while the command ran. */
  readonly hosts: readonly string[];
}

/** What the sandbox seems to have stopped, each as the end of a sentence. This decides nothing. */
export function findBlocked({ output, failed, cwd, hosts }: Evidence, launch: Launch): string[] {
  const lines = output.split('\n').map((line) => line.slice(0, MAX_LINE));
  const refused = lines.filter((line) => /permission denied|EACCES|operation not permitted/i.test(line)).join('\n');
  const names = new Set(refused.split(/[\s'"‘’`:,/]+/));
  const alike = launch.masked.filter((path) => names.has(basename(path)));
  const near = alike.filter((path) => isInside(path, cwd) && refused.includes(relative(cwd, path)));
  const masked = near.length > 0 ? near : alike;
  const stuck = lines
    .filter((line) => REFUSED_WRITE.test(line))
    .flatMap((line) => line.split(/[\s'"‘’`:,]+/).filter((word) => /[^./]/.test(word)))
    .map((word) => resolve(cwd, word));
  const held = [...launch.masked, ...launch.guards.unwritable].filter(
    (path) => isInsideAny(path, stuck) && statsOf(path),
  );
  const missing = lines
    .filter((line) => /no such file|ENOENT|directory nonexistent/i.test(line))
    .flatMap((line) => line.match(NAMED_PATH) ?? [])
    .map((path) => resolve(cwd, path));
  const shown = [...launch.visible, '/proc', '/dev', '/bin', '/sbin', '/lib'];
  const hidden = missing.filter((path) => !isInsideAny(path, shown));
  const inTemp = hidden.some((path) => isInside(path, '/tmp'))
    ? ' (it has a /tmp of its own, which other tools see as $TMPDIR)'
    : '';
  const symptoms = failed ? output : lines.filter((line) => line.endsWith(': Read-only file system')).join('\n');
  return [
    ...named(masked, (paths) => `reading ${paths}: credentials and what a Read rule covers are hidden`),
    ...named(held, (paths) => `changing ${paths}, or moving a folder that holds it: it is a credential or protected`),
    ...named(hidden, (paths) => `${paths}, which it does not show${inTemp}`),
    ...named(hosts, (names) => `connecting to ${names}, which is not approved`),
    ...SYMPTOMS.filter(([pattern]) => pattern.test(symptoms)).map(([, what]) => what),
  ];
}

function named(items: readonly string[], describe: (list: string) => string): string[] {
  const unique = [...new Set(items)];
  const more = unique.length > MAX_NAMED ? ` and ${unique.length - MAX_NAMED} more` : '';
  return unique.length === 0 ? [] : [describe(unique.slice(0, MAX_NAMED).join(', ') + more)];
}
