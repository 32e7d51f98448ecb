import type { Stats } from 'node:fs';
import { isCredential } from '../../policy/credentials.js';
import { readRecord } from '../../workspace/worktree-records.js';
import { type Repository, runGit } from '../git/repository.js';
import { stampOf, statsOf } from '../paths.js';
import { valuesToMask } from './opened-values.js';
import { type Secret, secretsIn } from '../../common/secret-values.js';

const MAX_COMMITS = 10_000;
const HISTORY_MS = 5000;
const MAX_BLOB_BYTES = 1024 * 1024;
const CHANGED_FILE = /:\d+ \d+ (\w+) (\w+) \w+\0([^\0]+)\0/g;

/** Gathers the secrets that output must not show. It reads a file or a commit once, and gives each secret once. */
export class Collector {
  readonly #stamps: Map<string, string> = new Map();
  readonly #commits: Map<string, string[]> = new Map();
  readonly #begun: Map<string, string[]> = new Map();
  readonly #blobs: Set<string> = new Set();
  readonly #known: Set<string> = new Set();
  #fresh: Secret[] = [];

  add(secrets: readonly Secret[]): void {
    for (const secret of secrets) {
      if (!this.#known.has(secret.text)) this.#fresh.push(secret);
      this.#known.add(secret.text);
    }
  }

  readFile(path: string, stats: Stats | undefined = statsOf(path)): void {
    if (this.#hasChanged(path, stampOf(stats))) this.#readText(readRecord(path) ?? '');
  }

  /** For a file that a person has opened on the promise of masking. */
  readSettings(path: string): void {
    this.readFile(path);
    this.add(valuesToMask(readRecord(path) ?? ''));
  }

  /** The credentials that the repository's commits hold or once held, newest first. */
  readHistory(repository: Repository, trustedPath: string): void {
    const { gitFolder } = repository;
    const stamps = ['index', 'FETCH_HEAD'].map((name) => stampOf(statsOf(`${gitFolder}/${name}`)));
    if (!this.#hasChanged(gitFolder, stamps.join())) return;
    const seen = this.#commits.get(gitFolder) ?? [];
    const options = '--ignore-missing --all --stdin --root --raw -z --no-abbrev --no-renames --no-show-signature';
    const begun = this.#begun.get(gitFolder) ?? [];
    const range = [`--skip=${begun.length}`, `--max-count=${MAX_COMMITS - begun.length}`];
    const deadline = Date.now() + HISTORY_MS;
    const log = runGit(repository, ['log', ...options.split(' '), '--format=^%H', ...range], trustedPath, {
      input: seen.map((commit) => `${commit}\n`).join(''),
      timeout: HISTORY_MS,
    }).toString();
    const commits = log.match(/\^[\da-f]{40,64}(?=\0)/g) ?? [];
    // The next command takes up a search that ran out of time, from the commit that was cut short.
    const isCut = Date.now() >= deadline && commits.length > 1;
    this.#begun.set(gitFolder, isCut ? [...begun, ...commits.slice(0, -1)] : []);
    if (isCut) this.#stamps.delete(gitFolder);
    else this.#commits.set(gitFolder, [...seen, ...begun, ...commits]);

    const ids = new Set<string>();
    for (const [, before = '', after = '', name = ''] of log.matchAll(CHANGED_FILE)) {
      if (!isCredential(name)) continue;
      for (const id of [before, after]) if (/[^0]/.test(id) && !this.#blobs.has(id)) ids.add(id);
    }
    if (ids.size > 0) this.#readBlobs(repository, [...ids], trustedPath);
  }

  /** The secrets that were found since the last call. */
  take(): Secret[] {
    return this.#fresh.splice(0);
  }

  #readBlobs(repository: Repository, ids: readonly string[], trustedPath: string): void {
    const input = `${ids.join('\n')}\n`;
    const batch = runGit(repository, ['cat-file', '--batch'], trustedPath, { input, timeout: HISTORY_MS });
    for (let start = 0, end = batch.indexOf('\n'); end >= 0; end = batch.indexOf('\n', start)) {
      const [id = '', , size] = batch.toString('latin1', start, end).split(' ');
      this.#blobs.add(id);
      start = end + 1;
      if (size === undefined) continue;
      this.#readText(batch.toString('utf8', start, start + Math.min(Number(size), MAX_BLOB_BYTES)));
      start += Number(size) + 1;
    }
  }

  #readText(text: string): void {
    if (!text.includes('\0')) this.add(secretsIn(text));
  }

  #hasChanged(path: string, stamp: string): boolean {
    return this.#stamps.get(path) !== stamp && Boolean(this.#stamps.set(path, stamp));
  }
}
