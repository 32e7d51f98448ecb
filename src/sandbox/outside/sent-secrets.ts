// A command that may read `.env` can write its values to a file, which a push or a comment then carries out. The same
// line may make that file or its commit, so the search is made as the program is about to start.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { basename, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { INERT_GIT } from '../../common/inert-git.js';
import { MIN_SECRET_LENGTH } from '../../common/secret-values.js';
import { type GitCommand, parseGit } from '../../policy/programs/git/command.js';
import { pathsIn } from '../../policy/programs/program.js';
import { quoted } from '../../policy/reasons.js';
import { literal } from '../../policy/shell/step.js';
import { findProgram, realPaths, statsOf } from '../paths.js';
import { Masker, type Secrets } from '../secrets/mask.js';
import type { Person } from '../watch/questions.js';
import type { Program } from './unconfined.js';

const SEARCH_MS = 20_000;
/** More than the longest secret, which may lie across two chunks. */
const OVERLAP = 16 * 1024;
const MAX_COMMITS = 10;
const NEW_REMOTE = 'a-remote-that-is-yet-to-be-made';
const TAKES_VALUE = /^(?:-[a-z]*o|--(?:push-option|receive-pack|exec|recurse-submodules))$/;
const REFS_OF_OPTION = { '--all --branches': '--branches', '--tags --follow-tags': '--tags', '--mirror': '--all' };

export interface SendingTerms {
  readonly known: Secrets;
  readonly person: Pick<Person, 'sends'>;
  readonly trustedPath: string;
  readonly signal: AbortSignal;
}

/** Has a person answer for a push or a call of gh that would send a secret. Throws, with words for the model, at a no. */
export async function checkSent(program: Program, terms: SendingTerms): Promise<void> {
  const { known, person, signal } = terms;
  const name = basename(program.path);
  const git = /^git(?:-|$)/.test(name) ? parseGit([name, ...program.args].map(literal)) : undefined;
  if (known.isEmpty || (git ? !sendsCommits(git) : !/^(?:gh|glab)$/.test(name))) return;

  const search = new Search(program, git?.options ?? [], terms);
  const places = await (git ? search.inPush(git) : search.inArguments()).catch(() => undefined);
  signal.throwIfAborted();
  if (places?.length === 0) return;
  const what = git ? 'git push' : name;
  const reason = places
    ? `${what} would send a secret from one of your credentials`
    : `what ${what} would send could not be searched for secrets: the search failed, or took over ${SEARCH_MS / 1000} seconds`;
  const where = places ? ` in ${new Masker(known).mask(Buffer.from(places.join(', ')), true)}` : '';
  const title = `Let ${what} send ${places ? 'a secret' : 'what may hold a secret'}${where}`;
  if ((await person.sends(title, reason, signal)) === 'allow') return;
  const advice = git ? 'Take it out of each commit that holds it' : 'Take it out';
  throw new Error(
    places
      ? `it would send a secret${where}, and the user has not allowed that. ${advice}`
      : `${reason}. The user has not allowed it`,
  );
}

function sendsCommits({ subcommand, args, given }: GitCommand): boolean {
  if (subcommand === 'subtree') return args.includes('push');
  return /^(?:push|send-pack|http-push)$/.test(subcommand) && !given.has('--dry-run');
}

/** Each search gives the places of the secrets that the remote does not have yet, and rejects if it cannot tell. */
class Search {
  readonly #signal: AbortSignal;

  constructor(
    private readonly program: Program,
    private readonly gitOptions: readonly string[],
    private readonly terms: SendingTerms,
  ) {
    this.#signal = AbortSignal.any([terms.signal, AbortSignal.timeout(SEARCH_MS)]);
  }

  /** Whole objects, and not patches: so messages, merges and binary files count, and a file that was deleted again. */
  async inPush(git: GitCommand): Promise<string[]> {
    const { remote, starts } = await this.#route(git);
    if (starts.length === 0) return [];
    const range = ['--ignore-missing', ...starts, '--not', `--remotes=${remote}`, '--'];
    const objects = await this.#git(['rev-list', '--objects', '--no-object-names', '--missing=allow-any', ...range]);
    const found = await this.#run(['cat-file', '--batch'], objects, (output) => this.#secretsIn(output));
    const secrets = await this.#newTo(remote, found);
    if (secrets.length === 0) return [];
    const commits = await this.#git(['rev-list', ...range]);
    const files = await this.#grep(['-lz', '--full-name'], secrets, commits, text);
    const names = [...new Set(files.match(/(?<=(?:^|\0)\w+:)[^\0]+/g))];
    return names.length > 0 ? names.slice(0, 3).map(quoted) : ['a commit'];
  }

  /** Any argument may be a text to post, or the name of a file with one. */
  async inArguments(): Promise<string[]> {
    const { args, cwd } = this.program;
    // `gh repo create --push` sends the whole history, to a remote that has none of it.
    const source = args[args.findIndex((arg) => /^(?:-s|--source)$/.test(arg)) + 1];
    const folder = args.find((arg) => arg.startsWith('--source='))?.slice('--source='.length) ?? source ?? '.';
    const pushing = args.includes('--push') ? new Search(this.program, ['-C', folder], this.terms) : undefined;
    const places = (await pushing?.inPush(parseGit(['git', 'push', NEW_REMOTE, 'HEAD'].map(literal)))) ?? [];
    const look = async (place: string, content: Chunks): Promise<void> => {
      if ((await this.#newTo('origin', await this.#secretsIn(content))).length > 0) places.push(place);
    };
    await look('its arguments', [Buffer.from(args.join('\n'))]);
    for (const name of new Set(pathsIn(args))) {
      const [path] = realPaths([resolve(cwd, name)]).filter((real) => statsOf(real)?.isFile());
      if (path !== undefined) await look(quoted(name), createReadStream(path, { signal: this.#signal }));
    }
    return places;
  }

  /** The remote, and revisions that reach at least all that goes there. */
  async #route({ subcommand, args, given }: GitCommand): Promise<{ remote: string; starts: string[] }> {
    const operands = args.filter((arg, at) => !arg.startsWith('-') && !TAKES_VALUE.test(args[at - 1] ?? ''));
    const [named, ...typed] = subcommand === 'subtree' ? [] : operands;
    const remote =
      named ??
      /^\*(.+)$/m.exec(await this.#git(['branch', '--list', '--format=%(HEAD)%(push:remotename)']))?.[1] ??
      'origin';
    const settings = typed.length > 0 ? [] : (await this.#git(['config', '--list', '-z'])).split('\0');
    const valuesOf = (key: string): string[] =>
      settings.flatMap((setting) => (setting.startsWith(`${key}\n`) ? setting.slice(key.length + 1) : []));
    const implied = [
      valuesOf(`remote.${remote}.mirror`).map(() => 'refs/*'),
      valuesOf(`remote.${remote}.push`),
      [valuesOf('push.default').at(-1) === 'matching' ? ':' : 'HEAD'],
    ].flat();
    const starts = [
      ...Object.entries(REFS_OF_OPTION).flatMap(([options, refs]) => (given.has(options) ? refs : [])),
      ...(typed.length > 0 ? typed : implied).flatMap((refspec) => {
        const source = refspec.replace(/^\+|:[^:]*$/g, '');
        if (source === '') return refspec.endsWith(':') ? '--branches' : [];
        return source.includes('*') ? `--glob=${source}` : source;
      }),
    ];
    return { remote, starts: args.some((arg) => /^(?:-d|--delete)$/.test(arg)) ? [] : starts };
  }

  /** A value that is in the remote's newest files, as those of a copied `.env.example` are, is no news to it. */
  async #newTo(remote: string, secrets: readonly string[]): Promise<string[]> {
    if (secrets.length === 0) return [];
    const tips = await this.#git(['rev-list', '--no-walk', `--remotes=${remote}`]).catch(() => '');
    const there = tips === '' ? [] : await this.#grep(['-oh'], secrets, tips, (output) => this.#secretsIn(output));
    return secrets.filter((secret) => !there.includes(secret));
  }

  /** One character for each byte. A value that is masked only behind its name, such as an address, is a setting. */
  async #secretsIn(chunks: Chunks): Promise<string[]> {
    const found = new Set<string>();
    let window = '';
    for await (const chunk of chunks) {
      window = window.slice(-OVERLAP) + chunk.toString('latin1');
      for (let index = 0; index + MIN_SECRET_LENGTH <= window.length; index++) {
        const candidates = this.terms.known.at(window, index);
        if (candidates === undefined) continue;
        for (const each of candidates)
          if (each.shown === 0 && window.startsWith(each.text, index)) found.add(each.text);
      }
    }
    return [...found];
  }

  #grep<Result>(options: string[], secrets: readonly string[], commits: string, read: Read<Result>): Promise<Result> {
    const newest = commits.trim().split('\n').filter(Boolean).slice(0, MAX_COMMITS);
    const args = ['grep', '-aF', '--no-color', '--no-recurse-submodules', ...options, '-f', '-', ...newest, '--', ':/'];
    return this.#run(args, Buffer.from(secrets.join('\n'), 'latin1'), read);
  }

  #git(args: readonly string[]): Promise<string> {
    return this.#run(args, '', text);
  }

  async #run<Result>(args: readonly string[], input: string | Buffer, read: Read<Result>): Promise<Result> {
    const { cwd, env } = this.program;
    const git = findProgram('git', this.terms.trustedPath) ?? '/usr/bin/git';
    const child = spawn(git, [...this.gitOptions, ...INERT_GIT.args, '--no-replace-objects', ...args], {
      cwd,
      env: { ...env, ...INERT_GIT.env },
      stdio: ['pipe', 'pipe', 'ignore'],
      signal: this.#signal,
    });
    child.stdin.on('error', () => {}).end(input);
    const [result, [code]] = await Promise.all([read(child.stdout), once(child, 'close')]);
    if (code !== 0 && !(code === 1 && args[0] === 'grep')) throw new Error('git failed');
    return result;
  }
}

type Chunks = AsyncIterable<Buffer> | readonly Buffer[];
type Read<Result> = (output: AsyncIterable<Buffer>) => Promise<Result>;
