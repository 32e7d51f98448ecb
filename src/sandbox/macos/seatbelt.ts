import { readdirSync } from 'node:fs';
// oxlint-disable-next-line no-restricted-imports -- the library's index takes these settings only for the whole process
import { wrapCommandWithSandboxMacOS } from '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js';
import { realOrUndefined } from '../../workspace/worktree-records.js';
import type { Job } from '../layout/job.js';
import type { Layout } from '../layout/layout.js';

export const PROGRAM_VARIABLE = 'ACP_BROKER_PROGRAM';
const DEVICES = ['/dev/null', '/dev/stdout', '/dev/stderr', '/dev/tty', '/dev/dtracehelper'];

/** A shell command that runs the shell command in `PROGRAM_VARIABLE` under a Seatbelt profile for this layout. */
export function seatbeltCommand(job: Job, layout: Layout): string {
  const topFolders = readdirSync('/', { withFileTypes: true }).filter((entry) => entry.isDirectory());
  const others = topFolders
    .map(({ name }) => `/${name}`)
    .filter((path) => !['/dev', ...layout.readable].includes(path));
  // Seatbelt leaves the real links in place, and only has to let them be followed.
  const links = layout.links.map(({ path }) => path).filter((path) => (realOrUndefined(path) ?? path) !== path);
  const writable = [...layout.writable, ...job.caches.map(({ source }) => source)];
  return wrapCommandWithSandboxMacOS({
    command: `eval "$${PROGRAM_VARIABLE}"`,
    binShell: 'bash',
    needsNetworkRestriction: true,
    // macOS has one loopback for all, so opening it to a command's own servers would open this machine's ports too.
    allowLocalPorts: [Number(new URL(job.proxy).port)],
    allowUnixSockets: job.unixSockets ? writable : [],
    readConfig: {
      denyOnly: [],
      literalDenyOnly: [...others, ...layout.hidden, ...layout.masked],
      literalAllowWithinDeny: [...layout.readable, ...writable, ...links],
    },
    writeConfig: {
      allowOnly: DEVICES,
      literalAllowOnly: writable,
      denyWithinAllow: [],
      literalDenyWithinAllow: [...layout.unwritable, ...layout.masked],
    },
  });
}
