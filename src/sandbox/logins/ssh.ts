// Fetches a dependency such as `git+ssh://git@example.com/acme/lib`, for a git that runs in the sandbox.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { IncomingHttpHeaders } from 'node:http';
import type { Duplex } from 'node:stream';
import type { Environment } from '../layout/job.js';
import { normalHost } from '../network/hosts.js';
import { Refusal } from '../network/refusals.js';

const LOGIN = /^(?:\w[\w.-]*@)?(\w[\w.-]*)$/;
const FETCH = /^git-upload-pack '([\w~/][\w.~/@+-]*)'$/;
const OPTIONS = '-T -a -x -o BatchMode=yes -o ClearAllForwardings=yes -o SendEnv=GIT_PROTOCOL'.split(' ');
const MAX_COMPLAINT = 2000;

export interface SshFetch {
  /** As git would spell it. */
  readonly repository: string;
  readonly host: string;
  readonly port: number;
  readonly args: readonly string[];
  readonly protocol: string;
}

/** Reads what ssh.sh sends. Any command can send it, so nothing but a fetch from a plain address gets through. */
export function readSshFetch(headers: IncomingHttpHeaders): SshFetch {
  const [login, port, command] = ['login', 'port', 'command'].map((name) => String(headers[name] ?? '')) as [
    string,
    string,
    string,
  ];
  const [host, path] = [normalHost(LOGIN.exec(login)?.[1] ?? ''), FETCH.exec(command)?.[1]];
  if (host === undefined || path === undefined || !/^\d{0,5}$/.test(port)) {
    throw new Refusal(403, 'In the sandbox, git can only fetch over SSH. Run "git push" as a command of its own');
  }
  return {
    repository: port === '' ? `${login}:${path}` : `ssh://${login}:${port}/${path.replace(/^\//, '')}`,
    host,
    port: Number(port || 22),
    args: [...OPTIONS, ...(port === '' ? [] : ['-p', port]), login, command],
    protocol: headers.protocol === 'version=2' ? 'version=2' : '',
  };
}

/** Settles once the server has begun to answer, and calls `onOpen` first. Throws what ssh said if it has not. */
export async function runSsh(
  { args, protocol }: SshFetch,
  client: Duplex,
  env: Environment,
  onOpen: () => void,
): Promise<void> {
  // In a session of its own, it has no terminal to ask on.
  const ssh = spawn('ssh', args, { cwd: '/', env: { ...env, GIT_PROTOCOL: protocol }, detached: true });
  let complaint = '';
  ssh.stderr.on('data', (chunk) => (complaint = (complaint + chunk).slice(0, MAX_COMPLAINT)));
  ssh.on('error', () => (complaint = 'ssh is not installed'));
  const closed = new Promise((resolve) => ssh.on('close', resolve));
  client.on('close', () => ssh.kill());
  client.pipe(ssh.stdin.on('error', () => {})).on('unpipe', () => client.resume());
  await Promise.race([once(ssh.stdout, 'readable'), closed]);
  if (ssh.stdout.readableLength === 0) {
    ssh.stdout.resume();
    throw await closed.then(() => new Refusal(502, complaint.trim() || 'ssh ended with no answer'));
  }
  onOpen();
  ssh.stdout.pipe(client);
}
