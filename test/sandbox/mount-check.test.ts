import { expect, it } from 'vitest';
import { findMisplaced } from '../../src/sandbox/linux/mount-check.js';
import type { Mount } from '../../src/sandbox/linux/mounts.js';

const table = (...rows: string[]) => rows.map((row) => `1 0 ${row} rw - ext4 /dev/disk rw\n`).join('');
const OUTSIDE = table('8:1 / /', '8:2 /users /home');
const PLAN: Mount[] = [
  { kind: 'write', path: '/home/my app', pins: new Set(['/home/my app/pkg']) },
  { kind: 'read', path: '/home/my app/pkg/.claude' },
  { kind: 'blocked', path: '/home/my app/.env' },
];
const MADE = {
  workspace: '8:2 /users/my\\040app /home/my\\040app',
  pin: '0:9 / /home/my\\040app/pkg',
  settings: '8:2 /users/my\\040app/pkg/.claude /home/my\\040app/pkg/.claude',
  mask: '0:5 /null /home/my\\040app/.env',
};

it.each([
  ['nothing', {}, undefined],
  ['a source', { settings: '8:2 /users/.claude /home/my\\040app/pkg/.claude' }, '/home/my app/pkg/.claude'],
  ['a target', { settings: '8:2 /users/.claude /home/.claude' }, '/home/my app/pkg/.claude'],
  ['a mask', { mask: '0:5 /null /home/my\\040app/other' }, '/home/my app/.env'],
  ['a pinned folder', { pin: '0:9 / /home/my\\040app/other' }, '/home/my app/pkg'],
])('SANDBOX-20 finds the mount that is not as planned when a link has moved %s', (_, changed, path) => {
  expect(findMisplaced(PLAN, table(...Object.values({ ...MADE, ...changed })), OUTSIDE)).toBe(path);
});
