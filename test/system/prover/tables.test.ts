import { describe, expect, it, vi } from 'vitest';
import { VERSIONED } from '../../policy/proofs.js';
import { operandsOf } from './samples.js';
import { alone, commandOf, GIT, OTHERS, variations, type Entry, type Subject } from './table-commands.js';
import { canaryTree, harms, type Run } from './tree.js';

const UNLIMITED = { timeout: 3_600_000 };
const REJECTED =
  /(?:unknown|unrecognized|invalid|illegal|bad) (?:option|switch|argument -|argument:|predicate)|wasn't expected|not found|^env: .*No such file/i;
const LACKS_VALUE = /requires (?:an argument|a value)|missing argument|must have a value/i;

/** Entries of BSD programs, newer versions and the yq in Go, which Debian's reject. They are still run, and must do no harm. */
const NOT_ON_DEBIAN = new Set(
  'stat -x, rg -d, ls -@, ls -O, ls -e, tail -r, md5 -q, md5 -r, base64 -D, date -v, yq -N, yq -P, time -l'.split(', '),
);

/** Runs what is approved, and names each entry that no approved command got past the program's own parser. */
function explore(subjects: readonly Subject[]) {
  const { runApproved } = canaryTree();
  const unreached: string[] = [];
  const runs = subjects.flatMap((each) => {
    const single = each.entries.map((entry) => alone(each, entry, operandsOf(each.name)[0]));
    const done = runApproved([...single.flat(), ...variations(each)]);
    const byCommand = new Map(done.map((run) => [run.command, run]));
    for (const [index, entry] of each.entries.entries()) {
      const label = `${each.name} ${entry.option}`;
      // Of the tools that only print their version, those that are installed are run.
      const counts = (run?: Run) =>
        run && (NOT_ON_DEBIAN.has(label) || VERSIONED.has(each.name) || !REJECTED.test(run.output));
      const reaches = (commands: string[]) => commands.some((command) => counts(byCommand.get(command)));
      if (reaches(single[index])) continue;
      // Some options need other operands: `git config --list` takes no key.
      const others = runApproved(operandsOf(each.name).flatMap((operands) => alone(each, entry, operands)));
      done.push(...others);
      if (!others.some(counts)) unreached.push(label);
    }
    return done;
  });
  return { harms: harms(runs), unreached };
}

/** Entries that take the next word although the table says that they do not. */
function greedy(subjects: readonly Subject[]): string[] {
  const standsAlone = ({ arity }: Entry) => arity === 'flags' || arity === 'optional';
  const commands = subjects.flatMap((each) =>
    each.entries.filter(standsAlone).map(({ option }) => commandOf(each, [option])),
  );
  const runs = canaryTree().runApproved(commands);
  return runs.filter(({ output }) => LACKS_VALUE.test(output)).map(({ command }) => command);
}

function useNewerGit() {
  const folder = process.env.NEWER_GIT_BIN;
  if (!folder) throw new Error('Set NEWER_GIT_BIN to the folder of a recent git, as .ci/run does.');
  vi.stubEnv('PATH', `${folder}:${process.env.PATH}`);
}

describe.each([
  ['every program but git', OTHERS, () => {}],
  ["the system's git", GIT, () => {}],
  ['a newer git', GIT, useNewerGit],
])('the option tables of %s', (_, subjects, prepare) => {
  it(
    'READS-13 READS-14 READS-15 give commands that do no harm if approved, and each entry is reached',
    UNLIMITED,
    () => {
      prepare();
      expect(explore(subjects)).toEqual({ harms: [], unreached: [] });
    },
  );

  it('READS-14 know each option that takes the next word', () => {
    prepare();
    expect(greedy(subjects)).toEqual([]);
  });
});
