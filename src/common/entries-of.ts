import { type Dirent, readdirSync } from 'node:fs';

/** Empty for a folder that is missing or cannot be listed. */
export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
