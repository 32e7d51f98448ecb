import { expect, it } from 'vitest';
import { discoverSkills } from '../../src/skills/local/discover.js';
import { skill, world } from './fixtures.js';

it.each([
  ['it', { 'project/shared/skills/x': 'elsewhere/skills/x' }],
  ['a folder above it', { 'project/shared': 'elsewhere' }],
])("SKILL-6 refuses a user's skill in the project once %s is a link that leads out", async (_what, links) => {
  const { home, project } = world(skill('elsewhere', 'x'), {
    ...links,
    'home/.codex/skills/x': 'project/shared/skills/x',
  });
  const { skills, refused } = await discoverSkills(home, project);
  expect([...skills.keys()]).toEqual([]);
  expect(refused).toMatchObject([{ name: 'x', reason: 'a link leads out of the project' }]);
});

it("SKILL-6 refuses a path of a user's skill that a link in the project leads out again", async () => {
  const { home, project } = world(
    { ...skill('home/.codex', 'x', 'paths: [docs, moved]'), 'project/docs/a': '', 'home/private/a': '' },
    {
      'home/.codex/skills/x/docs': 'project/docs',
      'home/.codex/skills/x/moved': 'project/moved',
      'project/moved': 'home/private',
    },
  );
  expect((await discoverSkills(home, project)).skills.get('x')).toMatchObject({
    readable: [`${home}/.codex/skills/x`, `${project}/docs`],
    refusedPaths: [{ entry: 'moved', reason: 'a link leads out of the project' }],
  });
});
