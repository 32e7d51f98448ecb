import { execFile } from 'node:child_process';
import { projectSearch } from '../project-search.js';

const SEARCH_MS = 2000;
/** A search serves again for this many times as long as it took, so a large project spends little of its time on them. */
const REUSE = 20;
const NOT_CODE = ['.github/**', '.gitlab-ci.yml', '.npmrc', '*.rst'];
/** Libraries that work out a variable's name from that of a field or a key. */
const LOADERS = [
  'BaseSettings',
  'AutomaticEnv',
  'envconfig',
  'envy',
  'figment',
  'Dynaconf',
  'SpringBootApplication',
  'AddEnvironmentVariables',
];

/** Finds which of some variables a project's files name. */
export class Mentions {
  /** The last search did not get through all of the files, or met code that works names out. */
  mayHaveMissed = false;
  #last: { readonly names: string; readonly until: number; readonly found: readonly string[] } | undefined;

  async among(names: readonly string[], folder: string, PATH: string): Promise<readonly string[]> {
    if (names.length === 0) return [];
    const start = performance.now();
    if (this.#last?.names === names.join() && start < this.#last.until) return this.#last.found;
    const { args, ...where } = projectSearch(
      ['-woh', ...[...names.flatMap(spellingsOf), ...LOADERS].flatMap((word) => ['-e', word])],
      NOT_CODE,
      folder,
      PATH,
    );
    const words = await new Promise<Set<string>>((resolve) =>
      execFile('git', args, { ...where, timeout: SEARCH_MS }, (error, out) => {
        const met = new Set(out.split('\n'));
        this.mayHaveMissed = (error !== null && error.code !== 1) || LOADERS.some((word) => met.has(word));
        resolve(met);
      }),
    );
    const found = names.filter((name) => spellingsOf(name).some((word) => words.has(word)));
    const end = performance.now();
    this.#last = { names: names.join(), until: end + (end - start) * REUSE, found };
    return found;
  }
}

/** `APP_NAME` is also read through a field `app_name` or a prefix `APP_`. One word in lower case would be found anywhere. */
function spellingsOf(name: string): string[] {
  const prefixes = [...name.matchAll(/_(?=[^_])/g)].map(({ index }) => name.slice(0, index + 1));
  return prefixes.length === 0 ? [name] : [name, ...prefixes].flatMap((word) => [word, word.toLowerCase()]);
}
