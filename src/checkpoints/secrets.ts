// A call may copy a value from a credential into a command, or into a file with an ordinary name.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { isCredential } from '../policy/credentials.js';
import { readRecord } from '../workspace/worktree-records.js';

export const HIDDEN = '••••••';

/** Anything shorter would also hide ordinary words. */
const MIN_LENGTH = 8;
/** A setting's value in JSON or YAML, or a line of a key. */
const VALUE = /(?:^|: )[ \t]*["']?([^\s"']+)["']?,?[ \t\r]*$/gm;
const PASSWORD = /:\/\/[^\s:/@]*:([^\s@/]+)@/g;
/** The value of what looks like a variable of the environment, whatever its name. */
const ASSIGNED = /(\b[A-Z][A-Z\d_]*=)[\w+-]{8,}/g;
const SECRET_NAME = /pass|secret|key|token|phrase|credential/i;

/** The values in the text of a credential, longest first. A plain word such as `production` counts only by its name. */
export function valuesIn(texts: readonly string[]): string[] {
  const values = texts.flatMap((text) => {
    const settings = Object.entries(parseEnv(text) as Record<string, string>);
    return [
      ...settings.flatMap(([name, value]) =>
        /^[a-z]+$/.test(value) && !SECRET_NAME.test(name) ? [] : value.split('\n'),
      ),
      ...[...text.matchAll(VALUE), ...text.matchAll(PASSWORD)].map(([, value]) => value!),
    ];
  });
  return [...new Set(values)]
    .filter(({ length }) => length >= MIN_LENGTH)
    .sort((first, second) => second.length - first.length);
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
