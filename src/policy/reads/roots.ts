import { isCredential } from '../credentials.js';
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
    if (spellings(place).some(isCredential)) return 'it reads a credential';
    const isReadable = this.holds(place.real, depth) && this.holds(place.tidied, depth);
    return isReadable ? undefined : "it reads outside the session's folders";
  }

  private holds(real: string, depth: Depth): boolean {
    const path = fold(real);
    const hides = (folder: string): boolean => isInside(path, folder) || (depth === 'tree' && isInside(folder, path));
    this.roots ??= this.resolve();
    return this.roots.some((root) => isInside(real, root.path) && !root.except.some(hides)) || this.isGranted(real);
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
