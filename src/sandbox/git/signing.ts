// The broker's side of sign.sh: signs a commit or a tag outside, so that the key stays out of a command's reach.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { ClientRequest } from '../channel/channel.js';
import type { Job } from '../layout/job.js';
import { isPlantable } from '../layout/search-path.js';
import { findProgram } from '../paths.js';
import type { Signer } from './settings.js';

const GIT_OBJECT = /^(tree|object) [\da-f]{40,64}\n/;

/** The request's word is the object's text in base64. */
export async function sign({ args, stdout, stderr, signal }: ClientRequest, signer: Signer, job: Job): Promise<number> {
  const payload = Buffer.from(args.join(''), 'base64');
  if (!GIT_OBJECT.test(payload.toString('latin1', 0, 100))) throw new Error('only a commit or a tag is signed');
  const path = signer.program.includes('/') ? signer.program : findProgram(signer.program, job.trustedPath);
  if (!path?.startsWith('/') || isPlantable(path, job.folders)) {
    throw new Error(`${signer.program} is not installed outside the workspace`);
  }
  const env = { ...job.env, PATH: job.trustedPath };
  const folder = mkdtempSync(join(job.supplies, '..', 'signing-'));
  writeFileSync(join(folder, 'object'), payload);
  const child = spawn(path, argumentsFor(signer, folder), { cwd: '/', env, signal });
  child.stdin.on('error', () => {}).end(payload);
  const [signature, status, [code]] = await Promise.all([
    buffer(child.stdout),
    buffer(child.stderr),
    once(child, 'close'),
  ]);
  stdout.write(signer.isSsh && code === 0 ? readFileSync(join(folder, 'object.sig')) : signature);
  stderr?.write(status);
  return code === 0 ? 0 : 1;
}

/** As git itself calls each program. */
function argumentsFor({ isSsh, key }: Signer, folder: string): string[] {
  if (!isSsh) return ['--status-fd=2', '-bsau', key];
  const isInAgent = /^(key::|ssh-)/.test(key);
  if (isInAgent) writeFileSync(join(folder, 'key.pub'), `${key.replace(/^key::/, '')}\n`);
  return [
    '-Y',
    'sign',
    '-n',
    'git',
    '-f',
    ...(isInAgent ? [join(folder, 'key.pub'), '-U'] : [key]),
    join(folder, 'object'),
  ];
}
