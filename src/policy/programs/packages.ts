// What the package managers of all languages have in common.
import type { Risk } from '../effects.js';
import { beforeDashes, type Command } from './program.js';

const REGISTRY_VERBS =
  /^(?:publish|unpublish|pub|push|yank|(?:un)?deprecate|dist-tags?|owner|access|org|team|profile|token|login|adduser)$/;

export function registryRisks({ given }: Command): Risk[] {
  return REGISTRY_VERBS.test(given.operands[0] ?? '') ? ['publishes', 'outside'] : [];
}

/** As with `npm install -g` and `pip config set`. */
export function setupRisk({ args }: Command): Risk | false {
  const setsOption = args[0] === 'set' || (args[0] === 'config' && !/^(?:list|ls|get)$/.test(args[1] ?? ''));
  const isGlobal = beforeDashes(args).some((arg) =>
    /^(?:-g|global|--(?:global|user|system|location=global))$/.test(arg),
  );
  return (setsOption || isGlobal) && 'changes-user-setup';
}

/** Whether it is given one of these options or words, with which it runs code that the command supplies. */
export function codeRisk({ args, given }: Command, options: string, words?: RegExp): Risk | false {
  return (given.has(options) || beforeDashes(args).some((arg) => words?.test(arg))) && 'inline-code';
}
