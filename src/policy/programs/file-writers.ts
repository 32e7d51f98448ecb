// Programs that change the files which they are given.
import { accesses, changing, named, operandsOf, type Program, unknown } from './program.js';
import { onOperands } from './proof.js';

const PLAIN_MODE = /^(?:[ugoa]*\+[rx]+|u\+[rwx]+|[67][0145][0145])$/;

/** With no other options than `flags`, its operands are all that it changes. */
function writer(names: string, use: 'write' | 'delete', flags?: string): Program {
  const proof = flags === undefined ? undefined : onOperands(flags, (paths) => accesses(use, paths));
  return { names, takes: 'files', proof, touches: (call) => changing(accesses(use, operandsOf(call.args)), call) };
}

const permissions: Omit<Program, 'names'> = {
  takes: 'files',
  syntax: { spellings: 'R=recursive' },
  touches: (call) => changing(accesses('write', operandsOf(call.args), { recursive: true }), call),
};

export const fileWriters: Program[] = [
  { ...writer('mkdir', 'write', '-p -v --parents --verbose'), examples: { 'mkdir -p deploy': 'write deploy' } },
  writer('rmdir', 'delete', '-v --verbose'),
  writer('touch', 'write', '-a -c -m --no-create'),
  writer('truncate', 'write'),
  writer('unlink', 'delete'),
  { ...writer('shred', 'delete'), risks: () => ['discards'] },
  {
    ...writer('tee', 'write'),
    proof: onOperands('-a --append', (paths) => [
      ...accesses('read', ['/dev/stdin']),
      ...accesses(
        'write',
        paths.filter((path) => path !== '/dev/null'),
      ),
    ]),
  },
  {
    ...permissions,
    names: 'chmod',
    proof: onOperands('-v', ([mode, ...paths]) =>
      PLAIN_MODE.test(mode!) && paths.length > 0 ? accesses('write', paths) : undefined,
    ),
    examples: { 'chmod +x a': 'write a', 'chmod u+s a': 'write u+s, write a, ?' },
  },
  { ...permissions, names: 'chown chgrp' },
  {
    names: 'dd',
    touches: (call) =>
      changing(
        accesses(
          'write',
          call.args.flatMap((arg) => /^of=(.*)/s.exec(arg)?.[1] ?? []),
        ),
        call,
      ),
  },
  {
    names: 'patch',
    touches: (call) => [...named('any', call), ...unknown(!call.args.includes('--dry-run'), 'write')],
    risks: () => ['unpacks'],
  },
];
