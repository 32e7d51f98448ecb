// A call may copy a value from a credential into a command, or into a file with an ordinary name.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { secretsIn, settingsIn } from '../common/secret-values.js';
import { isCredential } from '../policy/credentials.js';
import { readRecord } from '../workspace/worktree-records.js';

export const HIDDEN = '••••••';

/** The value of what looks like a variable of the environment, whatever its name. */
const ASSIGNED = /(\b[A-Z][A-Z\d_]*=)[\w+-]{8,}/g;

/** The values in the texts of credentials, longest first. No program reads what hides them, so all but plain words count. */
export function valuesIn(texts: readonly string[]): string[] {
  const found = texts.flatMap((text) => [...secretsIn(text).filter(({ shown }) => shown === 0), ...settingsIn(text)]);
  const values = found.map(({ text, shown }) => text.slice(shown));
  return [...new Set(values)].sort((first, second) => second.length - first.length);
}

export function without(values: readonly string[], text: string): string {
  return values.reduce((rest, value) => rest.replaceAll(value, HIDDEN), text);
}

/** For the command of a call in this folder. */
export function maskedCall(call: string, cwd: string): string {
  return without(valuesAt(cwd), call).replace(ASSIGNED, `$1${HIDDEN}`);
}

/** The values of the credentials that lie right in a folder, as `.env` does. */
function valuesAt(folder: string): string[] {
  try {
    return valuesIn(
      readdirSync(folder).flatMap((name) => (isCredential(name) && readRecord(join(folder, name))) || []),
    );
  } catch {
    return [];
  }
}
