// The broker's side of git.sh: git has changed a private copy of the repository's config, as `git switch` does to track a
// branch. The same keys are changed in the real one, which holds the tokens that the copy lacks.
import { execFileSync } from 'node:child_process';
import { closeSync, ftruncateSync, openSync, readFileSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import { MASK } from '../secrets/mask.js';
import { parseConfig } from './repository.js';

/** A key's new values. None removes it. */
export interface ConfigChange {
  readonly key: string;
  readonly values: readonly string[];
  /** It starts no program and sends nothing to a new place, so it needs no prompt. */
  readonly isPlain: boolean;
}

const PLAIN_KEY =
  /^(user\.(name|email)|branch\..+\.(merge|rebase|description|vscode-merge-base)|remote\..+\.(fetch|tagopt)|pull\.(rebase|ff)|core\.(autocrlf|eol|filemode|quotepath)|color\.[^.]+)$/;

export function changesBetween(before: string, after: string, trustedPath: string): ConfigChange[] {
  const [old, now] = [before, after].map((text) => parseConfig(text, trustedPath));
  if (!old || !now) throw new Error("git's config would not be valid");
  const urls = [...old].flatMap(([key, values]) => (/^remote\..+\.url$/.test(key) ? values : []));
  return [...new Set([...old.keys(), ...now.keys()])].flatMap((key) => {
    const values = now.get(key) ?? [];
    if (JSON.stringify(values) === JSON.stringify(old.get(key) ?? [])) return [];
    if ([key, ...values].some((text) => text.includes(MASK))) throw new Error(`${key} holds a secret`);
    // Where a remote's name is expected, git also takes an address.
    const namesRemote =
      /^branch\..+\.(push)?remote$/.test(key) && values.every((name) => name === '.' || now.has(`remote.${name}.url`));
    const isKnownUrl = /^remote\..+\.url$/.test(key) && values.every((url) => urls.includes(url));
    return [{ key, values, isPlain: PLAIN_KEY.test(key) || namesRemote || isKnownUrl }];
  });
}

/** `draft` is a path that no command can reach. */
export function applyChanges(changes: readonly ConfigChange[], file: string, draft: string, PATH: string): void {
  const git = (...args: string[]): unknown =>
    execFileSync('git', ['config', '--file', draft, ...args], { cwd: '/', env: { PATH }, stdio: 'pipe' });
  closeSync(openSync(`${file}.lock`, 'wx'));
  try {
    const text = readFileSync(file, 'utf8');
    const present = parseConfig(text, PATH);
    writeFileSync(draft, text);
    for (const { key, values } of changes) {
      if (values.length === 0 && present?.has(key)) git('--unset-all', '--', key);
      values.forEach((value, index) => git(index === 0 ? '--replace-all' : '--add', '--', key, value));
    }
    overwrite(file, readFileSync(draft), Buffer.byteLength(text));
  } finally {
    rmSync(`${file}.lock`);
  }
}

/** In place, since a new file would take the mounts on the old one away. The end comes first, in case the disk is full. */
function overwrite(file: string, bytes: Buffer, oldLength: number): void {
  const handle = openSync(file, 'r+');
  let length = oldLength;
  try {
    const added = bytes.length - oldLength;
    if (added > 0 && writeSync(handle, bytes, oldLength, added, oldLength) < added) throw new Error('the disk is full');
    writeSync(handle, bytes, 0, bytes.length, 0);
    length = bytes.length;
  } finally {
    ftruncateSync(handle, length);
    closeSync(handle);
  }
}
