import type { GitCommand } from '../shell/git-command.js';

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

/** Whether a git command may print or copy the content of files that it does not name. */
export function gitPrintsFiles({ options: own, subcommand, args, isUnsure }: GitCommand): boolean {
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
export function appliesPatch({ subcommand, args }: GitCommand): boolean {
  const onlyLooks =
    /^--(?:check|stat|numstat|summary)$/.test(args[0] ?? '') && !args.some((arg) => arg.startsWith('--ap'));
  return subcommand === 'am' || (subcommand === 'apply' && !onlyLooks);
}
