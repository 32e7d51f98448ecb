import { execFile } from 'node:child_process';
import { projectSearch } from '../project-search.js';

const SEARCH_MS = 2000;
/** A search serves again for this many times as long as it took, so a large project spends little of its time on them. */
const REUSE = 20;
const NOT_CODE = ['.github/**', '.gitlab-ci.yml', '.npmrc', '*.rst'];

/** Finds which of some variables a project's files name. */
export class Mentions {
  /** The last search did not get through all of the files. */
  wasCut = false;
  #last: { readonly names: string; readonly until: number; readonly found: readonly string[] } | undefined;

  async among(names: readonly string[], folder: string, PATH: string): Promise<readonly string[]> {
    if (names.length === 0) return [];
    const start = performance.now();
    if (this.#last?.names === names.join() && start < this.#last.until) return this.#last.found;
    const { args, ...where } = projectSearch(
      ['-woh', ...names.flatMap((name) => ['-e', name])],
      NOT_CODE,
      folder,
      PATH,
    );
    const lines = await new Promise<string>((resolve) =>
      execFile('git', args, { ...where, timeout: SEARCH_MS }, (error, out) => {
        this.wasCut = error !== null && error.code !== 1;
        resolve(out);
      }),
    );
    const found = names.filter((name) => lines.split('\n').includes(name));
    const end = performance.now();
    this.#last = { names: names.join(), until: end + (end - start) * REUSE, found };
    return found;
  }
}
