import { BLOCKER, type Mount, type MountPlan } from './mounts.js';

/** bubblewrap takes 9,000 arguments. */
const MAX_ARGUMENTS = 8900;

/** The options for one command's bubblewrap, which starts inside the session's namespaces. */
export function bubblewrapOptions({ mounts, links }: MountPlan, env: Readonly<Record<string, string>>): string[] {
  const options = [
    '--unshare-user',
    '--uid',
    String(process.getuid?.()),
    '--gid',
    String(process.getgid?.()),
    ...'--cap-drop ALL --new-session --chdir / --proc /proc --dev /dev'.split(' '),
    ...mounts.flatMap(optionsFor),
    ...links.flatMap(({ path, target }) => ['--symlink', target, path]),
    // In an empty folder in memory, a write would seem to work and then vanish.
    ...mounts.filter(({ kind }) => kind === 'empty').flatMap(({ path }) => ['--remount-ro', path]),
    ...'--remount-ro /'.split(' '),
    ...Object.entries(env).flatMap(([name, value]) => ['--setenv', name, value]),
  ];
  if (options.length > MAX_ARGUMENTS) {
    throw new Error(
      'the workspace holds too many files to hide one by one: write Read and Edit rules for whole folders',
    );
  }
  return options;
}

function optionsFor({ kind, path, source = path, pins = new Set() }: Mount): string[] {
  if (kind === 'read') return ['--ro-bind', source, path];
  if (kind === 'blocked') return ['--ro-bind', BLOCKER, path];
  if (kind === 'empty' || kind === 'memory') return ['--tmpfs', path];
  const bind = ['--bind', source, path];
  if (pins.size === 0) return bind;
  // A mount point cannot be renamed even when a later mount covers it, and files can then still be moved across it.
  const deepestFirst = [...pins].toSorted((first, second) => second.length - first.length);
  return [...bind, ...deepestFirst.flatMap((folder) => ['--tmpfs', folder]), ...bind];
}
