// The files that a command may touch where no proof holds.
import type { Access, FileUse, Risk, UnknownFiles } from '../effects.js';
import { resolve, TOO_MANY } from '../files/uses.js';
import { GivenOptions } from '../programs/given-options.js';
import { programOf } from '../programs/index.js';
import { scriptIndex } from '../programs/interpreters.js';
import { accesses, type Call, type Command, holds, pathsIn } from '../programs/program.js';
import { baseName, textsOf } from '../shell/step.js';

const CODE_FILE = /\.(?:py|[cm]?[jt]sx?|go|rs|rb|php|sh)$/;
const MAX_PATHS_IN_CODE = 256;

/** `tool` is the command behind the runners of `typed`. */
export function possibleFiles(typed: Command, tool: Command, risks: readonly Risk[]): FileUse[] {
  const { step, explorer, facts } = typed;
  const known = step.words.slice(1).filter(({ unknown }) => unknown === undefined);
  const inCode = pathsInCode(typed);
  return step.folders.flatMap((folder) => {
    const expanded = explorer.expand(known, folder)?.args;
    const [args, isComputed] = [expanded ?? textsOf(known), typed.isComputed || !expanded];
    const call = { ...typed, args, given: new GivenOptions(args, typed.program), folder, isComputed, risks };
    const all = [...(expanded ? [] : [TOO_MANY]), ...byArguments(call), ...codeFiles(tool)];
    const files = all.filter((access) => !('path' in access) || access.path !== '/dev/null');
    const existing = resolve(inCode, folder, explorer).filter(({ place }) => facts.kindOf(place!.real) !== 'missing');
    return [...resolve(files, folder, explorer), ...existing];
  });
}

function byArguments(call: Call): (Access | UnknownFiles)[] {
  const { program, args, step, isComputed } = call;
  const [deletes, writes] = [holds(program.deletes, call), holds(program.writes, call)];
  const reads = !writes && holds(program.reads, call);
  const operands = args.filter((arg) => !arg.startsWith('-'));
  const values = textsOf(step.assignments).map((text) => text.replace(/^\w+=|["']/g, ''));
  const unknown: (UnknownFiles | false)[] = [
    isComputed && (reads || writes || deletes) && { use: reads ? 'read' : 'write', why: 'computed-file' },
    holds([program.readsUnnamed ?? false, /^--files0?-from/], call) && { use: 'read', why: 'reads-unnamed' },
    holds(program.writesUnnamed, call) && { use: 'write', why: 'writes-unnamed' },
  ];
  return [
    ...(deletes || writes ? accesses(deletes ? 'delete' : 'write', operands, { recursive: deletes }) : []),
    ...accesses(reads ? 'read' : 'any', pathsIn(args)),
    ...accesses('any', pathsIn(values.filter((value) => !/[$`]/.test(value)))),
    ...unknown.filter((each) => each !== false),
    ...(program.touches?.(call) ?? []),
  ];
}

/** The files whose code a command runs: its program, its script, and any source file that it is given. */
function codeFiles({ args, words, step, takes }: Command): Access[] {
  const script = takes === 'script' ? (args[scriptIndex(args)] ?? []) : [];
  const programs = [words[0], step.words[0]].flatMap((word) => (word?.value.includes('/') ? word.value : []));
  const sources = args.filter((arg) => takes !== 'names' && CODE_FILE.test(arg));
  return [...accesses('run', programs.concat(script), { isScript: true }), ...accesses('run', sources)];
}

/** The paths that inline code holds, as in `python -c 'open(".env")'`. */
function pathsInCode({ step: { words, input, pipedText }, facts }: Command): Access[] {
  const code = textsOf(words.concat(input ?? pipedText ?? [])).filter((text) => /[\s(]/.test(text));
  if (code.length === 0 || !words.some((word) => programOf(baseName(word)).takes === 'script')) return [];
  const paths = new Set(code.flatMap((text) => text.match(/(?<=["'`])[\w./~@+-]+(?=["'`])/g) ?? []));
  return [...paths]
    .slice(0, MAX_PATHS_IN_CODE)
    .map((path) => ({ use: 'any', path: path.replace(/^~(?=\/)/, facts.home) }));
}
