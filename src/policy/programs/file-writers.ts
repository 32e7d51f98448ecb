// Programs that change the files which they are given.
import { accesses, type Program } from './program.js';
import { onOperands } from './proof.js';

const PLAIN_MODE = /^(?:[ugoa]*\+[rx]+|u\+[rwx]+|[67][0145][0145])$/;

/** With no other options than `flags`, its operands are all that it changes. */
function writer(names: string, flags: string, use: 'write' | 'delete' = 'write'): Program {
  return { names, takes: 'files', writes: true, proof: onOperands(flags, (paths) => accesses(use, paths)) };
}

const chown: Program = {
  names: 'chown chgrp',
  takes: 'files',
  spellings: 'R=recursive',
  writes: true,
  touches: ({ given }) => accesses('write', given.operands, { recursive: true }),
};

export const fileWriters: Program[] = [
  { ...writer('mkdir', '-p -v --parents --verbose'), examples: { 'mkdir -p deploy': 'write deploy' } },
  writer('rmdir', '-v --verbose', 'delete'),
  writer('touch', '-a -c -m --no-create'),
  { names: 'truncate unlink', takes: 'files', writes: true },
  { names: 'shred', writes: true },
  {
    ...writer('tee', ''),
    proof: onOperands('-a --append', (paths, { approximate }) => {
      // Among computed names, `/dev/null` stands in for those that are not there yet.
      const files = paths.filter((path) => approximate || path !== '/dev/null');
      return [...accesses('read', ['/dev/stdin']), ...accesses('write', files)];
    }),
  },
  chown,
  {
    ...chown,
    names: 'chmod',
    proof: onOperands('-v', ([mode, ...paths]) =>
      paths[0] && PLAIN_MODE.test(mode!) ? accesses('write', paths) : undefined,
    ),
    examples: { 'chmod +x a': 'write a', 'chmod u+s a': 'write u+s, write a, ?' },
  },
  {
    names: 'dd',
    writes: ({ isComputed }) => isComputed,
    touches: ({ args }) => args.flatMap((arg) => (arg.startsWith('of=') ? accesses('write', [arg.slice(3)]) : [])),
  },
  { names: 'patch', risks: { unpacks: true }, writesUnnamed: ({ args }) => !args.includes('--dry-run') },
];
