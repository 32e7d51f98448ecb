import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { Opinion, Reviewed } from '../../authorize/call.js';
import { isCredential } from '../../policy/credentials.js';
import { isInside } from '../../policy/paths.js';
import { hasProtectedName } from '../../policy/protected.js';
import { readDisk } from '../../workspace/disk.js';
import { isInsideAny } from '../paths.js';
import type { SharedTemp } from './shared-temp.js';

const NAMED = /(?<![\w./~-])\/tmp\/[\w.@+-]+(?![\w.@+/-])/g;
const OWN = { cause: 'confined', reason: "it is a temporary file of the session's commands" } as const;

/** Has a file tool find in /tmp what commands find there. `scratchFiles` is the policy's setting of that name. */
export function reviewTemp(call: Reviewed, temp: SharedTemp, scratchFiles: boolean): Opinion | undefined {
  const { action, session, ruling, request } = call;
  if (request.entry === 'dry' || request.entry === 'gate' || process.platform !== 'linux') return undefined;
  if (action.kind === 'shell') return void temp.nameInCommand(action.command.match(NAMED) ?? []);
  if (action.kind !== 'read' && action.kind !== 'edit') return undefined;

  const paths = action.paths.map((path) => resolve(session.cwd, path));
  const { cwd, additionalDirectories, addedFolders, readGrants } = session;
  const mounted = [cwd, ...additionalDirectories, ...addedFolders, ...readGrants.map(({ path }) => path), homedir()];
  for (const path of paths.filter((each) => !isInsideAny(each, mounted))) {
    if (temp.nameInTool(path, action.kind, ruling.verdict === 'allow' && !call.isRestricted)) continue;
    const reason = `commands have another file of that name in their own /tmp, which is ${temp.folder} to this tool`;
    return { effect: 'deny', grounds: { cause: 'confined', reason } };
  }

  const isOwn = (path: string): boolean => {
    const real = isInside(path, temp.folder ?? '/dev/null') && readDisk(homedir(), Infinity).realPath(path);
    return (
      !!real &&
      isInside(real, temp.folder!) &&
      ![path, real].some((each) => isCredential(each) || hasProtectedName(each))
    );
  };
  if (!scratchFiles || ruling.verdict !== 'ask' || paths.length === 0 || !paths.every(isOwn)) return undefined;
  // A write there is one outside the session's folders, which no vouching lifts.
  const isOnlyOutside = action.kind === 'edit' && ruling.cause === 'wall' && action.caveat === undefined;
  return { effect: isOnlyOutside ? 'answered-elsewhere' : 'vouch', grounds: OWN };
}
