import fc from 'fast-check';
import { expect, it } from 'vitest';
import { seeded } from '../support/seeded.js';
import { COMMITTED, project } from './support.js';

// Few names, so that one change often meets another.
const name = fc.constantFrom('a.txt', 'b.txt', 'src', 'build', '.env', "'x y'", "$'\\xff'");
const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join('/'));
const branch = fc.constantFrom('one', 'two', 'one/sub');
const fileChange = fc.oneof(
  {
    weight: 3,
    arbitrary: fc
      .tuple(path, fc.nat(3))
      .map(([file, text]) => `mkdir -p "$(dirname ${file})"; echo ${text} >> ${file}`),
  },
  path.map((file) => `rm -rf ${file}`),
  path.map((file) => `mkdir -p ${file}`),
  path.map((file) => `echo ${file} >> .gitignore`),
  fc.tuple(path, path).map(([from, to]) => `mv ${from} ${to}`),
  fc.tuple(name, path).map(([target, file]) => `ln -sfn ${target} ${file}`),
  fc.tuple(fc.constantFrom('700', '755', '775'), path).map(([mode, file]) => `chmod ${mode} ${file}`),
);
const gitChange = fc
  .oneof(
    fc.constantFrom(
      'add -A',
      'commit -qam more',
      'stash -qu',
      'stash pop',
      'stash clear',
      'reset -q --hard HEAD~',
      'clean -qfdx',
      'tag -f v',
      'pack-refs --all',
      'gc -q --prune=now',
    ),
    branch.map((each) => `switch -qC ${each}`),
    branch.map((each) => `branch -qD ${each}`),
  )
  .map((words) => `git ${words}`);
const ruin = fc.constantFrom(
  'rm -rf .git',
  'rm -rf .git/refs/* .git/index',
  'rm -rf .git/objects/*',
  'find . -mindepth 1 -delete',
  'git init -q --template=',
);
const script = (change: fc.Arbitrary<string>, maxLength: number) =>
  fc.array(change, { minLength: 1, maxLength }).map((lines) => `set +e; ${lines.join('\n')}\ntrue`);

it('UNDO-3 UNDO-4 UNDO-9 UNDO-10 an undo gives back any tree and history after any changes, and can be undone', async () => {
  const ordinary = fc.oneof(fileChange, gitChange);
  const calls = fc.array(script(fc.oneof({ weight: 6, arbitrary: ordinary }, ruin), 4), { minLength: 1, maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(script(ordinary, 14), calls, async (setup, commands) => {
      const place = project(`${COMMITTED}; ${setup}`);
      // A repository that is broken has a state too: what git prints before it gives up.
      const state = () => {
        try {
          return place.state();
        } catch {
          return place.sh('find . -name .git -prune -o -printf "%p %m %y %l\\n" | sort');
        }
      };
      const before = place.state();
      const [first] = await place.turn(...commands);
      const after = state();
      const report = await place.undo(first);
      expect(report).not.toMatch(/Left as|Could not/);
      expect(state()).toEqual(before);
      const [, own] = /undo back: acp-broker undo (\w+)/.exec(report) ?? [];
      if (own !== undefined) await place.undo(own);
      if (typeof after !== 'string') expect(state()).toEqual(after);
    }),
    { ...seeded(25), endOnFailure: true },
  );
}, 600_000);
