import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { EVERY_KIND_OF_WORK, project } from '../../checkpoints/support.js';
import { confined } from './confine-support.js';

it('UNDO-1 UNDO-16 a confined wipe runs unasked, cannot reach the store, and is undone', async () => {
  const place = project(EVERY_KIND_OF_WORK);
  const before = place.state();
  const { rig, turn, run } = await confined(place.cwd, { home: place.home });
  const { out } = await run(
    `python3 -c "import shutil; [shutil.rmtree(each, True) for each in ('.', '${place.store}')]"; ls ${place.store} 2>&1`,
  );
  await turn.end();
  expect([out, rig.prompts(), place.sh('ls')]).toEqual([expect.stringContaining('No such file'), [], '']);
  await place.undo();
  expect(place.state()).toEqual(before);
});

it('UNDO-6 a confined command sees what is too large read-only, and one with a part that runs outside asks', async () => {
  const place = project('mkdir media; truncate -s 2M media/video.mp4');
  const config = { checkpoints: { maxFileSize: '1MB' }, allow: ['Bash(git fetch *)'] };
  const { rig, run, answer } = await confined(place.cwd, { home: place.home, config });
  const { out, err } = await run(
    'wc -c < media/video.mp4; touch media/new; sh -c "echo > media/video.mp4 || rm media/video.mp4 || mv media gone"',
  );
  expect([out, rig.prompts(), statSync(join(place.cwd, 'media/video.mp4')).size]).toEqual(['2097152\n', [], 2 ** 21]);
  expect([err, place.sh('ls media')]).toEqual([
    expect.stringContaining('too large for a checkpoint'),
    'new\nvideo.mp4\n',
  ]);
  const fetching = run('git fetch origin');
  expect((await answer('reject_once')).title).toContain('media/video.mp4 is too large');
  expect((await fetching).code).toBe('blocked');
});

it('UNDO-1 SANDBOX-26 undoes a switch that has changed a protected file and a tracked credential', async () => {
  const commit = (text: string) => `echo ${text} | tee .husky/pre-commit > key.pem; git add -A; git commit -qm ${text}`;
  const place = project(
    `git init -q; mkdir .husky; ${commit('old')}; git switch -qc feat; ${commit('new')}; git switch -q -`,
  );
  const before = place.state();
  const { turn, run, answerAll } = await confined(place.cwd, { home: place.home });
  answerAll('allow_once');
  expect((await run('git switch -q feat && cat .husky/pre-commit key.pem')).out).toBe('new\nnew\n');
  await turn.end();
  await place.undo();
  expect(place.state()).toEqual(before);
});
