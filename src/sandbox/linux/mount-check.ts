// bubblewrap follows links, and a command that is already running can swap a folder for one while the next sandbox is
// being built. So the mounts that the kernel made are held against the plan before the command starts.
import { join, relative } from 'node:path';
import { isInside } from '../../policy/paths.js';
import type { Mount } from './mounts.js';

interface Mounted {
  readonly device: string;
  /** The folder of the device that the mount shows. */
  readonly root: string;
  readonly path: string;
}

/**
 * The first path at which the mount is missing or shows something else. `inside` and `outside` are the texts of
 * `/proc/PID/mountinfo` for the command and for the namespace that it was started from.
 */
export function findMisplaced(mounts: readonly Mount[], inside: string, outside: string): string | undefined {
  const made = new Map(parse(inside).map((mounted) => [mounted.path, mounted]));
  const sources = parse(outside);
  const isInPlace = ({ kind, path, source = path }: Mount): boolean => {
    const mounted = made.get(path);
    if (mounted === undefined || (kind !== 'read' && kind !== 'write')) return mounted !== undefined;
    // Of several mounts on the way to the source, an inner one can be covered by an outer one that came later.
    return sources.some(
      (outer) =>
        isInside(source, outer.path) &&
        mounted.device === outer.device &&
        mounted.root === join(outer.root, relative(outer.path, source)),
    );
  };
  const pins = mounts.flatMap(({ pins = [] }) => [...pins]);
  return mounts.find((mount) => !isInPlace(mount))?.path ?? pins.find((path) => !made.has(path));
}

/** The guards that are gone. The kernel drops a mount when a process that does not see it replaces the file beneath. */
export function findLost(mounts: readonly Mount[], inside: string): Mount[] {
  const made = new Set(parse(inside).map(({ path }) => path));
  return mounts.filter(({ kind, path }) => (kind === 'read' || kind === 'blocked') && !made.has(path));
}

function parse(mountinfo: string): Mounted[] {
  const unescape = (text: string): string =>
    text.replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8)));
  return mountinfo.split('\n').flatMap((line) => {
    const [, , device, root, path] = line.split(' ');
    // A file that was replaced since it was mounted, as git replaces its index, is marked so.
    return device && root && path
      ? [{ device, root: unescape(root).replace(/\/\/deleted$/, ''), path: unescape(path) }]
      : [];
  });
}
