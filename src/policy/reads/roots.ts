import { credentialsIn, isCredential, isSource } from '../credentials.js';
import type { Facts } from '../facts.js';
import { fold, isInside, spellings, type Place } from '../paths.js';
import type { Scope } from '../scope.js';
import type { Depth } from './access.js';

interface Root {
  readonly path: string;
  readonly except: readonly string[];
}

/** What `--allow-reads` lets one session read. */
export class Roots {
  private roots: readonly Root[] | undefined;

  constructor(
    private readonly scope: Omit<Scope, 'injected'>,
    private readonly facts: Facts,
    /** Further real paths that may be read, such as a folder that a person had remembered. */
    private readonly isGranted: (real: string) => boolean = () => false,
  ) {}

  /** Why a read is not approved, or `undefined` if it is. */
  refusal(place: Place, depth: Depth): string | undefined {
    const paths = depth === 'content' ? spellings(place) : spellings(place).map((path) => this.sourceIn(path, place));
    if (paths.some(isCredential)) return 'it reads a credential';
    const isReadable = [place.real, place.tidied].every((real) => this.holds(real, depth) || this.isGranted(real));
    return isReadable ? undefined : "it reads outside the session's folders";
  }

  /** Whether a file of a folder is sure to be readable. A search meets thousands, so the folder is looked at once. */
  readableIn(folder: Place): (name: string) => boolean {
    if (!this.holds(folder.real, 'tree')) return () => false;
    const byReal = credentialsIn(folder.real);
    const byWritten = folder.written === folder.real ? undefined : credentialsIn(folder.written);
    return (name) => !byReal(name) && !byWritten?.(name);
  }

  /** A folder called `secrets` that holds source code is a package, and is as readable as that code. */
  private sourceIn(path: string, { real }: Place): string {
    const source = isCredential(path) ? this.facts.list(real)?.find(({ name }) => isSource(name)) : undefined;
    return source ? `${path}/${source.name}` : path;
  }

  private holds(real: string, depth: Depth): boolean {
    const path = fold(real);
    const hides = (folder: string): boolean => isInside(path, folder) || (depth === 'tree' && isInside(folder, path));
    this.roots ??= this.resolve();
    return this.roots.some((root) => isInside(real, root.path) && !root.except.some(hides));
  }

  private resolve(): Root[] {
    const { scope, facts } = this;
    const own = [scope.cwd, ...scope.additionalDirectories].flatMap((folder) => facts.realPath(folder) ?? []);
    return [
      ...own.map((path) => ({ path, except: [] })),
      // A grant holds its real path already. To follow it again would let a link that was changed since widen it.
      ...scope.readGrants.map(({ path, except = [] }) => ({
        path,
        except: except.flatMap((folder) => [folder, facts.realPath(folder) ?? folder]).map(fold),
      })),
    ];
  }
}
