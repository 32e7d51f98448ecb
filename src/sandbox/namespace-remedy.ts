import { readFileSync } from 'node:fs';

/** Each setting of the kernel that keeps user namespaces from a sandbox, with its value then and the one that it needs. */
const LIMITS = [
  { name: 'kernel.apparmor_restrict_unprivileged_userns', closed: '1', open: '0' },
  { name: 'kernel.unprivileged_userns_clone', closed: '0', open: '1' },
  { name: 'user.max_user_namespaces', closed: '0', open: '15000' },
];
const ALLOW = 'Allow unprivileged user namespaces';

/** What to do where bubblewrap could not make its namespaces. */
export function namespaceRemedy(valueOf: (name: string) => string | undefined = sysctl): string {
  const limit = LIMITS.find(({ name, closed }) => valueOf(name) === closed);
  if (limit === undefined) return `${ALLOW}. In a container, its seccomp and AppArmor profiles have to allow them too`;
  const setting = `${limit.name}=${limit.open}`;
  const narrower = limit === LIMITS[0] ? '. Or grant userns to bwrap alone, in an AppArmor profile' : '';
  return `${ALLOW}: run "sudo sysctl -w ${setting}", and put that setting in a file in /etc/sysctl.d to keep it${narrower}`;
}

function sysctl(name: string): string | undefined {
  try {
    return readFileSync(`/proc/sys/${name.replace('.', '/')}`, 'utf8').trim();
  } catch {
    return undefined;
  }
}
