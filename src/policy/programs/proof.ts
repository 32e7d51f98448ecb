// Building blocks for proofs. Any option or operand that a proof does not know leaves a command unproven.
import { type Arguments, hasOnly, type SafeOptions, strictParser } from '../shell/options.js';
import type { Invocation, Output, Proof, Proven } from './program.js';

type Files<Given, Of = Invocation> = (given: Given, call: Of) => Proven;

export function proven<Of extends Invocation>(options: SafeOptions, files: Files<Arguments, Of>): Proof<Of> {
  const parse = strictParser(options);
  return {
    options,
    files: (call) => {
      const parsed = parse(call.args);
      return parsed && files(parsed, call);
    },
  };
}

/** For a program that changes its operands. BSD programs take an option after a file for one more file. */
export function onOperands(flags: string, files: Files<readonly string[]>): Proof {
  return proven({ flags }, ({ operands, late }, call) =>
    operands.length && !late.length ? files(operands, call) : undefined,
  );
}

export const orHere = (paths: readonly string[]): readonly string[] => (paths.length > 0 ? paths : ['.']);
export const orInput = (paths: readonly string[]): readonly string[] => (paths.length > 0 ? paths : ['/dev/stdin']);

export function someOf(lines: readonly string[] | undefined, isNul = false): Output | undefined {
  return lines && { lines, exact: false, separator: isNul ? '\0' : '\n' };
}

/** For `prints`: with these options a filter passes on some of its lines, unchanged. */
export function passesLines(options: RegExp, takesCount = false): NonNullable<Proof['prints']> {
  return ({ parsed, found, input }) => {
    const isFilter = hasOnly(parsed, options) && found.every(({ path }) => path === '/dev/stdin');
    const isOne = takesCount && parsed.options.map(({ name, value }) => value ?? name.slice(1)).join() === '1';
    return isFilter && input?.separator === '\n'
      ? { ...input, exact: false, single: input.single || isOne }
      : undefined;
  };
}
