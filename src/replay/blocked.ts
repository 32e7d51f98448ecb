// Replay runs nothing, so it tells from a command's words whether the sandbox would have stopped it or asked about it.
import { homedir } from 'node:os';
import type { Session } from '../acp/session.js';
import { portOf } from '../common/port-of.js';
import type { Config } from '../config/config.js';
import type { Action } from '../policy/action.js';
import { isCredential } from '../policy/credentials.js';
import { describe } from '../policy/describe/action.js';
import { type FileUse, isChange, type Part } from '../policy/effects.js';
import { Areas } from '../policy/files/areas.js';
import { isInside } from '../policy/paths.js';
import type { Policy } from '../policy/policy.js';
import { hostOf } from '../policy/rules/domain-pattern.js';
import { RuleList } from '../policy/rules/rule-set.js';
import { situationOf } from '../policy/scope.js';
import { listCaches } from '../sandbox/layout/caches.js';
import { claudeFolders } from '../sandbox/layout/claude-folders.js';
import { PLUGIN_FOLDERS, SKILL_FOLDERS } from '../policy/folders/skill-folders.js';
import { isListed } from '../sandbox/network/hosts.js';
import { readDisk } from '../workspace/disk.js';
import { toolchainsIn } from '../workspace/toolchains.js';

/** A prompt that comes only as a command runs. One answer settles all that have the same `host`. */
export interface Block {
  readonly text: string;
  readonly reason: string;
  readonly host?: string;
}

const TEMPORARY = /^(?:\/private)?\/(?:tmp|dev|var\/folders)(?:\/|$)/;
/** In its folder the sandbox guards only git's settings, so that git can work. */
const GITS_WORK = /\/\.git\/(?!config|commondir|hooks|modules|worktrees)/;
const ADDRESS = /\bhttps?:\/\/[\w.-]+(?::\d+)?|(?<![\w/])(?:localhost|127\.0\.0\.1):\d+/g;

/** What the sandbox shows of the home to every command of a session: toolchains, Claude's saved results, and caches. */
export function toolFolders(id: string, project: string, { sandbox }: Config): Record<'read' | 'write', string[]> {
  const { roots, spellings } = toolchainsIn(process.env, homedir());
  const caches = listCaches(project, homedir(), process.env, sandbox?.caches ?? [], '/');
  return {
    read: [
      ...claudeFolders(id, project, homedir(), process.env, () => true).read,
      ...roots,
      ...spellings.filter((path) => !isInside(homedir(), path)),
    ],
    write: caches.map(({ path }) => path),
  };
}

/** `opened` is what this command gets beside the session's folders and those of the config. */
export function blocksOf(
  action: Action,
  session: Session,
  policy: Policy,
  { sandbox = {}, skills }: Config,
  opened: Record<'read' | 'write', readonly string[]>,
): Block[] {
  const areas = new Areas(
    new RuleList([]),
    policy.settings,
    situationOf(session, policy.settings.ownFiles, readDisk()),
  );
  const { roots, readGrants, facts } = areas.situation;
  const writable = [...roots, ...(sandbox.write ?? []), ...opened.write];
  const installed = [...(skills ? [] : SKILL_FOLDERS), ...PLUGIN_FOLDERS].map((folder) => `${facts.home}/${folder}`);
  const readable = [
    ...writable,
    ...installed,
    ...opened.read,
    ...(sandbox.read ?? []),
    ...readGrants.map(({ path }) => path),
  ];
  const hosts = [...(sandbox.hosts ?? []), ...(policy.registries ?? [])];

  const obstacle = (file: FileUse): string | undefined => {
    if (!file.place) return undefined;
    const { real } = file.place;
    const isIn = (folders: readonly string[]): boolean => folders.some((folder) => isInside(real, folder));
    if (isChange(file) && !isIn(writable) && !TEMPORARY.test(real)) return "writing outside the session's folders";
    if (isChange(file) && isIn(roots) && areas.isProtected(file.place) && !GITS_WORK.test(real))
      return 'changing a protected file';
    if (isInside(real, facts.home) && !isIn(readable)) return 'reading in the home';
    return file.use === 'read' && isCredential(real) && !isIn(sandbox.read ?? []) ? 'reading a credential' : undefined;
  };
  const blocksIn = ({ text, effects, ...part }: Part): Block[] => {
    const { risks, files, incomplete } = effects;
    if (risks.includes('outside')) return [];
    const needsUser = risks.includes('changes-user-setup') && "changing the user's own tools";
    const stopped = needsUser || files.map(obstacle).find((each) => each !== undefined);
    if (stopped) return [{ text, reason: `the sandbox would stop it from ${stopped}` }];
    // An address in a text that is printed, searched for or committed is not contacted.
    if (part.kind !== 'command' || !incomplete || part.program === 'git' || risks.includes('plain-file-program'))
      return [];
    const words = [...part.step.assignments, ...part.step.words, ...(part.step.input ? [part.step.input] : [])];
    return words
      .flatMap(({ value }) => value.match(ADDRESS) ?? [])
      .map((address) =>
        (address.startsWith('http') ? address : `http://${address}`).replace('//127.0.0.1', '//localhost'),
      )
      .filter((url) => hostOf(url) !== undefined && !isListed(hosts, hostOf(url)!, portOf(url)))
      .map((url) => ({ text, reason: 'the sandbox would ask about its host', host: `${hostOf(url)}:${portOf(url)}` }));
  };
  return describe(action, areas).parts.flatMap(blocksIn);
}
