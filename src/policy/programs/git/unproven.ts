// The files that git may touch where the proof does not hold.
import { type Access, HIDES_COMMANDS, type UnknownFiles } from '../../effects.js';
import { accesses, type Call, type Command, pathsIn } from '../program.js';
import { folderOf, type GitCommand, parseGit } from './command.js';
import { hiddenCommands } from './other-programs.js';
import { repositoryRefusal } from './settings.js';

const ALWAYS_PRINTS =
  /^(?:grep|cat-file|archive|format-patch|fast-export|bundle|range-diff|checkout-index|unpack-file|pack-objects|merge-tree|request-pull)$/;
const CHECKS_OUT = /^(?:checkout|switch|restore|reset|read-tree)$/;
const PATCH_OPTION =
  /^(?:-[a-zA-Z]*[pucULWSG]|--(?:patch|unified|binary|cc|dd|word-diff|color-words|function-context|check|remerge-diff|diff-merges|ext-diff))/;
const SUMMARY_OPTION =
  /^(?:-s$|--(?:no-patch|(?:num|short|dir)?stat|name-only|name-status|(?:compact-)?summary|raw|quiet))/;
/** After any other option, a word such as `--stat` may be that option's value. */
const LEAVES_NEXT_WORD = /^(?:[^-]|-\d+$|--(?:cached|staged|oneline|no-.*)$|--.*=|$)/;
const COMPUTED = /^[$`{]/;

export function touches(call: Call): (Access | UnknownFiles)[] {
  const git = parseGit(call.words);
  // With a setting or an alias of the command's choice, it may be any git command.
  const mayBeAny = HIDES_COMMANDS.some((risk) => call.risks.includes(risk)) || hiddenCommands(call.args) !== undefined;
  const named = accesses('any', pathsIn(call.args), { fromHistory: true });
  const unnamed = {
    use: 'read',
    why: 'reads-unnamed',
    fromHistory: true,
    among: () => pathsInHistory(git, call),
  } as const;
  return [
    ...(mayBeAny || gitPrintsFiles(git)
      ? [...named, unnamed]
      : /^(?:blame|annotate)$/.test(git.subcommand)
        ? named
        : []),
    ...accesses('any', git.subcommand === 'config' ? ['.git/config'] : []),
    ...(git.subcommand === 'worktree' && git.args[0] === 'add' ? [trackedFiles(git, call)] : []),
  ];
}

/** The paths whose content git could print, beside those that the command names. */
function pathsInHistory(git: GitCommand, call: Call): readonly string[] | undefined {
  const { folder, isComputed, args, facts, workspace } = call;
  if (!isComputed && /^show [^\s:{]*:[^\s/]\S*$/.test(args.join(' '))) return [];
  // A repository that is not there yet can only hold what the session's has.
  const start = facts.realPath(folderOf(git, folder ?? workspace)) ?? workspace;
  const repository = facts.repository(start) ?? facts.repository(workspace);
  if (repository === undefined) return [];
  if (/^(?:add|status)$/.test(git.subcommand)) return facts.gitNames(repository.top, ['ls-files', '-z']);
  const query = ['rev-list', '--objects', '--all', '--reflog', '--indexed-objects', '--missing=allow-any'];
  // A folder is listed too, and is judged by the files in it.
  const paths = facts.gitNames(repository.top, query)?.flatMap((text) => text.match(/(?<=^\w+ ).+/gm) ?? []);
  const folders = new Set(paths?.map((path) => path.slice(0, Math.max(0, path.lastIndexOf('/')))));
  return paths && [...new Set(paths)].filter((path) => !folders.has(path));
}

/** A new worktree is a copy of the tracked files, in a place that the rules do not name. */
function trackedFiles(git: GitCommand, { folder, facts }: Call): Access | UnknownFiles {
  const repository = folder === undefined ? undefined : facts.repository(folderOf(git, folder));
  const files =
    repository && !repositoryRefusal(repository, facts) && facts.gitNames(repository.top, ['ls-files', '-z']);
  if (!files) return { use: 'read', why: 'reads-unnamed', fromHistory: true, among: () => [] };
  return { use: 'read', path: repository.top, files, copied: true, fromHistory: true };
}

/** Whether a git command may print or copy the content of files that it does not name. */
function gitPrintsFiles({ options: own, subcommand, args, isUnsure }: GitCommand): boolean {
  if (CHECKS_OUT.test(subcommand) && own.some((option) => option.startsWith('--work-tree'))) return true;
  if (isUnsure || ALWAYS_PRINTS.test(subcommand) || args.some((arg) => /%\(\*?(?:raw|contents)/.test(arg))) return true;
  // `git stash list` reads options after `--` too.
  const options = args.includes('--') && subcommand !== 'stash' ? args.slice(0, args.indexOf('--')) : args;
  const has = (pattern: RegExp): boolean => options.some((arg) => pattern.test(arg));
  const asksForPatch = has(PATCH_OPTION) || has(COMPUTED);
  const asksForSummary = options.some(
    (arg, index) => SUMMARY_OPTION.test(arg) && LEAVES_NEXT_WORD.test(options[index - 1] ?? ''),
  );
  if (subcommand === 'diff') return asksForPatch || !asksForSummary;
  // A hash or a tag may stand for a file, which is then printed whatever the options say.
  if (subcommand === 'show') return asksForPatch || !asksForSummary || has(/^(?!-|HEAD[~^\d]*$)/);
  if (/^(?:(?:log|whatchanged|reflog|diff-\S*) .*|stash (?:show|list))$/s.test(`${subcommand} ${args[0]}`))
    return asksForPatch;
  if (/^(?:status|commit)$/.test(subcommand)) return has(/^(?:-[a-z]*v[a-z]*$|--verb|-p$|--patch)/);
  if (/^(?:blame|annotate)$/.test(subcommand)) return args.some((arg) => /[$`{]/.test(arg));
  if (subcommand === 'clone') return /^(?:\.\.?(?:\/|$)|\/|file:)/.test(args.find((arg) => !arg.startsWith('-')) ?? '');
  return /^(?:add|checkout|reset|restore|stash)$/.test(subcommand) && has(/^(?:-p$|--patch)/);
}

/** A patch names the files that it changes, and the command does not. */
export function appliesPatch({ words }: Command): boolean {
  const { subcommand, args } = parseGit(words);
  const onlyLooks =
    /^--(?:check|stat|numstat|summary)$/.test(args[0] ?? '') && !args.some((arg) => arg.startsWith('--ap'));
  return subcommand === 'am' || (subcommand === 'apply' && !onlyLooks);
}
