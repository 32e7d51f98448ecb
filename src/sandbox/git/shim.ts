// Sets up git.sh and sign.sh for one command.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { shellQuote } from '../../common/shell-quote.js';
import { PROTECTED_NAMES } from '../../policy/protected.js';
import type { Job } from '../layout/job.js';
import type { Layout } from '../layout/layout.js';
import { escapePattern, findProgram, isInsideAny, statsOf } from '../paths.js';
import { ownConfigs, sharedGitFolders } from './access.js';

const SCRIPT = new URL('git.sh', import.meta.url);
const SIGNING_SCRIPT = new URL('sign.sh', import.meta.url);

export function shimFolder({ supplies }: Job): string {
  return join(supplies, 'git');
}

export function signingProgram(job: Job): string {
  return join(shimFolder(job), 'sign');
}

/** Gives the folder to put first on `PATH`, if there is a git to stand in for. */
export function writeShim(
  job: Job,
  layout: Layout,
  signer: string | undefined,
  settings: ReadonlyMap<string, string>,
): string | undefined {
  if (findProgram('git', job.trustedPath) === undefined) return undefined;
  const here = shimFolder(job);
  const write = (name: string, lines: readonly string[], mode = 0o600): void =>
    writeFileSync(join(here, name), lines.map((line) => `${line}\n`).join(''), { mode });
  mkdirSync(join(here, 'bin'), { recursive: true });
  const bash = findProgram('bash', job.trustedPath) ?? '/bin/bash';
  write('bin/git', [`#!${bash}`, `here=${shellQuote(here)}`, readFileSync(SCRIPT, 'utf8')], 0o700);
  if (signer !== undefined) {
    const variables = [`here=${shellQuote(here)}`, `real=${shellQuote(signer)}`];
    write('sign', [`#!${bash}`, ...variables, readFileSync(SIGNING_SCRIPT, 'utf8')], 0o700);
  }

  const tops = [...job.folders, ...job.checkouts.map(({ top }) => top)];
  const paths = [...layout.unwritable, ...layout.masked, ...layout.keptLinks.map(({ path }) => path)];
  const names = PROTECTED_NAMES.filter((name) => name !== '.git').map(escapePattern);
  // Where git.sh has a say, patterns for the files that need the broker, the folders that git can write, the
  // configs that the broker changes, the git folders that other checkouts share, and the tracked files that cannot be read.
  write(
    'folders',
    tops.map((top) => `${top}/`),
  );
  write('guarded', [
    ...job.folders.map((folder) => `^${escapePattern(folder)}/(.*/)?(${names.join('|')})(/|$)`),
    ...paths
      .filter((path) => isInsideAny(path, tops) && !path.includes('\n'))
      .map((path) => `^${escapePattern(path)}(/|$)`),
  ]);
  write(
    'configs',
    ownConfigs(job).filter((path) => statsOf(path)?.isFile()),
  );
  write(
    'writable',
    job.folders.map((folder) => `^${escapePattern(folder)}/`),
  );
  write(
    'aliases',
    [...settings].flatMap(([key, value]) =>
      /^alias\.[\w-]+$/.test(key) && /^[^!\n]+$/.test(value) ? key.slice('alias.'.length) : [],
    ),
  );
  write('shared', sharedGitFolders(job));
  write('hidden', layout.hiddenFromGit);
  if (job.lifted.length > 0) write('lifted', []);
  return join(here, 'bin');
}
