import { realpath } from 'node:fs/promises';
import { join, win32 } from 'node:path';
import { isCredential } from '../../policy/credentials.js';
import { isInside } from '../../policy/paths.js';
import { LEAVES_PROJECT, leavesProject } from './project-links.js';

export interface RefusedPath {
  readonly entry: string;
  readonly reason: string;
}

export interface CheckedPaths {
  /** Real paths. */
  readonly granted: readonly string[];
  readonly refused: readonly RefusedPath[];
}

interface Bounds {
  readonly realFolder: string;
  readonly home: string;
  readonly project: string | undefined;
  /** Whether a link may lead out of the skill's folder. */
  readonly mayLeave: boolean;
}

const MAX_ENTRIES = 100;

/** Checks a frontmatter's `paths`, a list or a single entry. One bad entry costs only itself. */
export async function checkPaths(field: unknown, bounds: Bounds): Promise<CheckedPaths> {
  const entries: unknown[] = field === undefined || field === null ? [] : [field].flat();
  const granted: string[] = [];
  const refused: RefusedPath[] = [];
  for (const entry of entries.slice(0, MAX_ENTRIES)) {
    const result = await checkEntry(entry ?? '', bounds);
    if (typeof result === 'string') granted.push(result);
    else refused.push(result);
  }
  if (entries.length > MAX_ENTRIES) {
    refused.push({ entry: `the last ${entries.length - MAX_ENTRIES}`, reason: `only ${MAX_ENTRIES} entries are read` });
  }
  return { granted, refused };
}

async function checkEntry(
  entry: unknown,
  { realFolder, home, project, mayLeave }: Bounds,
): Promise<string | RefusedPath> {
  if (typeof entry !== 'string') {
    return { entry: typeof entry === 'object' ? '(a list or a map)' : String(entry), reason: 'it is not a string' };
  }
  const refuse = (reason: string): RefusedPath => ({ entry, reason });
  const forbidden = ['~', '$', '..'].find((text) => entry.includes(text));
  if (entry.trim() === '') return refuse('it is empty');
  if (win32.isAbsolute(entry)) return refuse("it is absolute, not relative to the skill's folder");
  if (forbidden !== undefined) return refuse(`it holds "${forbidden}"`);
  if (isCredential(entry)) return refuse('it names a credential');

  const real = await realpath(join(realFolder, entry)).catch(() => undefined);
  if (real === undefined) return refuse('it is missing');
  if (isCredential(real)) return refuse('it leads to a credential');
  if (isInside(home, real)) return refuse('it leads to the home, or to a folder above it');
  if (!mayLeave && !isInside(real, realFolder)) return refuse("it leads out of the folder of a project's skill");
  if (await leavesProject(join(realFolder, entry), project)) return refuse(LEAVES_PROJECT);
  return real;
}
