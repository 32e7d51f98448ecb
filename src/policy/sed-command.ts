export interface SedCommand {
  readonly scripts: readonly string[];
  readonly files: readonly string[];
  /** Set with `-i`: what is added to a file's name for its backup, or nothing. */
  readonly backupSuffix: string | undefined;
  /** It has an option that is not known here. */
  readonly hasOtherOptions: boolean;
}

const PLAIN_OPTION = /^(?:-[Enrsuz]+|--(?:regexp-extended|quiet|silent|separate|null-data))$/;

/** Takes the arguments of GNU or BSD sed apart. `undefined` if a script is in a file. */
export function readSed(args: readonly string[]): SedCommand | undefined {
  const scripts: string[] = [];
  const operands: string[] = [];
  let backupSuffix: string | undefined;
  let hasOtherOptions = false;
  for (let index = 0; index < args.length; index++) {
    const arg = args[index]!;
    const inPlace = /^(?:-[Enrsuz]*i|--in-place=?)(.*)$/s.exec(arg)?.[1];
    const script = /^(?:-[Enrsuz]*e|--expression=?)(.*)$/s.exec(arg)?.[1];
    if (/^(?:-[Enrsuz]*f|--f(?:i|$))/.test(arg)) return undefined;
    if (script !== undefined) scripts.push(script || (args[++index] ?? ''));
    // BSD sed takes the suffix as the next word. To GNU sed such a word is an empty script, or none at all.
    else if (inPlace === '' && /^(?:\.\w+)?$/.test(args[index + 1] ?? '-')) backupSuffix = args[++index];
    else if (inPlace !== undefined) backupSuffix = inPlace;
    else if (!arg.startsWith('-')) operands.push(arg);
    else hasOtherOptions ||= !PLAIN_OPTION.test(arg);
  }
  if (scripts.length === 0) scripts.push(...operands.splice(0, 1));
  return { scripts, files: operands, backupSuffix, hasOtherOptions };
}
