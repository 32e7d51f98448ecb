// Puts each question to a command's program, and gathers the answers in one value.
import { type CommandPart, type Effects, fileEffects, type Risk } from '../effects.js';
import { LIMITS } from '../limits.js';
import { isListed } from '../programs/index.js';
import type { Situation } from '../scope.js';
import type { CommandStep } from '../shell/step.js';
import { possibleFiles } from './possible-files.js';
import { prove } from './proof.js';
import { risksOf, risksOfForm } from './risks.js';
import { knownCommandsIn, phrasesOf } from './spelled.js';
import { commandOf, findTool } from './tool.js';

/** With `isSpelled`, the command is only spelled by another's arguments, and is not searched for further ones. */
export function describeCommand(step: CommandStep, situation: Situation, isSpelled = false): CommandPart {
  const typed = commandOf(step.words, step, situation);
  const { tool, command } = findTool(typed);
  const program = isListed(typed.name) ? typed.name : undefined;
  const part = { kind: 'command', text: step.text, step, tool, program } as const;
  if (step.isWrapper || step.setsKnownVariable) return { ...part, effects: fileEffects([]) };

  const phrases = isSpelled ? [] : phrasesOf(typed, command);
  const spelled = knownCommandsIn(typed, phrases);
  const mayRun = spelled.slice(0, LIMITS.steps).map((inner) => describeCommand(inner, situation, true));
  // What a launcher starts is a part of its own, with risks of its own.
  const acting = step.isLauncher ? typed : command;
  const own = risksOf(acting);
  // Only the command itself can be taken outside a sandbox, not one that it may start.
  const inner = mayRun.flatMap(({ effects }) => effects.risks).filter((risk) => risk !== 'outside');
  const risks: Risk[] = [...new Set([...own, ...(isSpelled ? [] : risksOfForm(command)), ...inner])];
  const findFiles = (): Pick<Effects, 'files' | 'incomplete'> => {
    const proven = spelled.length > LIMITS.steps ? 'too-many-spelled' : prove(typed);
    return typeof proven === 'string' ? fileEffects(possibleFiles(typed, command, own), proven) : fileEffects(proven);
  };
  // Finding the files may take a query to git, and for a spelled command most decisions never ask.
  let found: ReturnType<typeof findFiles> | undefined;
  let act: [Effects['act']] | undefined;
  const effects: Effects = {
    risks,
    phrases,
    mayRun,
    get act() {
      return (act ??= [acting.program.act?.(acting)])[0];
    },
    get files() {
      return (found ??= findFiles()).files;
    },
    get incomplete() {
      return (found ??= findFiles()).incomplete;
    },
  };
  return { ...part, effects };
}
