import { execFileSync } from 'node:child_process';
import { readFileSync, readlinkSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { readProcessTable } from './process-table.js';

/** Programs that start another in a container, in a changed root or on another machine. */
const LAUNCHERS = new Set(
  `apptainer bwrap chroot ctr crictl devcontainer devpod distrobox distrobox-enter docker docker-compose finch firejail
  flatpak flatpak-spawn incus kubectl lima limactl lxc lxc-attach machinectl mosh multipass nerdctl nsenter nsjail oc orb
  orbctl podman podman-compose proot runc crun runsc schroot singularity ssh autossh sshpass systemd-nspawn tsh toolbox
  vagrant wsl wsl.exe`.split(/\s+/),
);
/** Programs that only start the command that follows them. */
const WRAPPERS = /^(?:(?:ba|da|z)?sh|env|sudo|doas|nice|nohup|timeout|stdbuf|setsid|npx|exec|gcloud|gh|coder|fly)$/;

export const START_INSIDE = 'Start the broker inside, next to the agent';

export interface AgentLocation {
  readonly pid?: number | undefined;
  readonly command?: readonly string[] | undefined;
}

/**
 * What shows that the agent sees other files than the broker does, if anything does. Ask when the agent has answered
 * `initialize`: by then it runs where it will stay, and has not yet started sandboxes or servers of its own.
 */
export function whyDiskIsForeign({ pid, command = [] }: AgentLocation): string | undefined {
  const tree = pid === undefined ? [] : treeOf(pid).filter(mayCarryProtocol);
  const words = command.flatMap((word) => word.split(/[\s;&|()'"]+/)).map((word) => basename(word));
  const named = WRAPPERS.test(words[0] ?? '') ? words : [basename(command[0] ?? '')];
  const launcher = [...named, ...tree.map(programOf)].find((name) => LAUNCHERS.has(name));
  if (launcher !== undefined) return `the agent runs through ${launcher}`;
  return tree.some(seesOtherFiles) ? 'the agent runs in a mount namespace or a root of its own' : undefined;
}

function treeOf(root: number): number[] {
  const table = readProcessTable();
  const tree = [root];
  for (const member of tree) tree.push(...table.filter(({ parent }) => parent === member).map(({ pid }) => pid));
  return tree;
}

/** An agent may try out its own sandbox as it starts, but it does not hold a conversation with that. */
function mayCarryProtocol(pid: number): boolean {
  try {
    return [0, 1].every((descriptor) => /^(?:pipe|socket):/.test(readlinkSync(`/proc/${pid}/fd/${descriptor}`)));
  } catch {
    return true;
  }
}

function programOf(pid: number): string {
  try {
    if (process.platform === 'linux') return readFileSync(`/proc/${pid}/comm`, 'utf8').trim();
    return basename(execFileSync('ps', ['-o', 'comm=', '-p', String(pid)], { encoding: 'utf8', timeout: 2000 }).trim());
  } catch {
    return '';
  }
}

function seesOtherFiles(pid: number): boolean {
  try {
    const [theirs, ours] = [statSync(`/proc/${pid}/root/`), statSync('/')];
    const isSameRoot = theirs.dev === ours.dev && theirs.ino === ours.ino;
    return !isSameRoot || readlinkSync(`/proc/${pid}/ns/mnt`) !== readlinkSync('/proc/self/ns/mnt');
  } catch {
    // The process has ended or is another user's, or this is not Linux.
    return false;
  }
}
