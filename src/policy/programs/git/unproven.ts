// The files that git may touch where the proof does not hold.
import { type Access, HIDES_COMMANDS, type UnknownFiles } from '../../effects.js';
import { variableRisks } from '../environment.js';
import { accesses, type Call, named, unknown } from '../program.js';
import { folderOf, type GitCommand } from './command.js';
import { hiddenCommands, settingRisks } from './other-programs.js';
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

export function touches(git: GitCommand, call: Call): (Access | UnknownFiles)[] {
  const { subcommand, args } = git;
  // With a setting or an alias of the command's choice, it may be any git command.
  const risks = [...settingRisks(git, call), ...variableRisks(call.step.assignments, true)];
  const printsUnnamed =
    gitPrintsFiles(git) || HIDES_COMMANDS.some((risk) => risks.includes(risk)) || !!hiddenCommands(call.args);
  const fromHistory = printsUnnamed || /^(?:blame|annotate)$/.test(subcommand);
  const among = (): readonly string[] | undefined => pathsInHistory(git, call);
  return [
    ...named('any', call).map((access) => ({ ...access, fromHistory })),
    ...accesses('any', subcommand === 'config' ? ['.git/config'] : []),
    ...unknown(printsUnnamed, 'read').map((files) => ({ ...files, fromHistory, among })),
    ...unknown(appliesPatch(git), 'write'),
    ...(subcommand === 'worktree' && args[0] === 'add' ? [trackedFiles(git, call)] : []),
  ];
}

/** The paths whose content git could print, beside those that the command names. */
function pathsInHistory(git: GitCommand, { folder, isComputed, args, situation }: Call): readonly string[] | undefined {
  const { facts, workspace } = situation;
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
function trackedFiles(git: GitCommand, { folder, situation: { facts } }: Call): Access | UnknownFiles {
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
  switch (subcommand) {
    case 'diff':
      return asksForPatch || !asksForSummary;
    case 'show':
      // A hash or a tag may stand for a file, which is then printed whatever the options say.
      return asksForPatch || !asksForSummary || has(/^(?!-|HEAD[~^\d]*$)/);
    case 'stash':
      return /^(?:show|list)$/.test(args[0] ?? '') ? asksForPatch : has(/^(?:-p$|--patch)/);
    case 'status':
    case 'commit':
      return has(/^(?:-[a-z]*v[a-z]*$|--verb|-p$|--patch)/);
    case 'blame':
    case 'annotate':
      return args.some((arg) => /[$`{]/.test(arg));
    case 'clone':
      return /^(?:\.\.?(?:\/|$)|\/|file:)/.test(args.find((arg) => !arg.startsWith('-')) ?? '');
    default:
      if (/^(?:log|whatchanged|reflog|diff-.*)$/.test(subcommand)) return asksForPatch;
      return /^(?:add|checkout|reset|restore)$/.test(subcommand) && has(/^(?:-p$|--patch)/);
  }
}

/** A patch names the files that it changes, and the command does not. */
function appliesPatch({ subcommand, args }: GitCommand): boolean {
  const onlyLooks =
    /^--(?:check|stat|numstat|summary)$/.test(args[0] ?? '') && !args.some((arg) => arg.startsWith('--ap'));
  return subcommand === 'am' || (subcommand === 'apply' && !onlyLooks);
}
