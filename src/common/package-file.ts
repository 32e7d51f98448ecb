import { fileURLToPath } from 'node:url';

/** The path of a file of this package. It is the same from `src/`, from `dist/` and from the bundled command. */
export function packageFile(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}
