import { join, relative } from 'node:path';
import { expect, it } from 'vitest';
import { discoverSkills } from '../../src/skills/local/discover.js';
import { runCli } from '../support/cli.js';
import { skill, skillText, world } from './fixtures.js';

async function discover(files, links = {}) {
  const { root, home, project } = world(files, links);
  const { skills, shadowed, refused } = await discoverSkills(home, project);
  const short = (path: string) => relative(root, path);
  return {
    short,
    skills,
    found: [...skills.values()].map(({ folder }) => short(folder)),
    shadowed: shadowed.map(({ folder }) => short(folder)),
    refused: Object.fromEntries(refused.map(({ name, reason }) => [name, reason])),
  };
}

const ORDER = [
  ...['.cursor', '.agents', '.claude', '.codex'].map((container) => `home/${container}`),
  ...['.cursor', 'z/.cursor', 'a/a/.cursor', 'a/b/.cursor', '.agents', '.claude', '.codex'].map(
    (path) => `project/${path}`,
  ),
];

it.each(ORDER.map((container, index) => [container, ORDER.slice(index)]))(
  'SKILL-1 %s wins over all that follow it',
  async (_, containers) => {
    const { found, shadowed } = await discover(Object.assign({}, ...containers.map((path) => skill(path, 'x'))));
    expect(found).toHaveLength(1);
    expect([...found, ...shadowed]).toEqual(containers.map((path) => `${path}/skills/x`));
  },
);

it('SKILL-2 looks six folders deep, and not in dependencies, other repositories or through links', async () => {
  const { found, refused } = await discover(
    {
      'project/.git/HEAD': '',
      ...skill('project/1/2/3/4/5/6/.claude', 'six'),
      ...skill('project/1/2/3/4/5/6/7/.claude', 'seven'),
      ...skill('project/node_modules/dep/.claude', 'dependency'),
      ...skill('project/vendor/dep/.claude', 'vendored'),
      ...skill('project/clone/sub/.claude', 'cloned'),
      'project/clone/.git/HEAD': '',
      ...skill('project/linked/.claude', 'sibling'),
      'project/linked/.git': 'gitdir: elsewhere',
      ...skill('home/code/.claude', 'nested-in-home'),
    },
    { 'project/loop': 'project', 'project/out': 'home/code' },
  );
  expect(found).toEqual(['project/1/2/3/4/5/6/.claude/skills/six']);
  expect(refused).toEqual({});
});

it('SKILL-1 lists a skill once when the project is the home', async () => {
  const { home } = world(skill('home/.codex', 'x'));
  const { skills, shadowed } = await discoverSkills(home, home);
  expect([skills.get('x')?.scope, shadowed]).toEqual(['user', []]);
});

it.each([
  ['no frontmatter', 'Just text', 'does not start with a frontmatter'],
  ['an empty file', '', 'does not start with a frontmatter'],
  ['an open frontmatter', '---\nname: x\n', 'no closing line'],
  ['bad YAML', '---\nname: x\ndescription: [a\n---\n', 'not valid YAML'],
  ['a repeated key', '---\nname: x\nname: y\n---\n', 'at line 3'],
  ['an unknown alias', '---\nname: *x\n---\n', 'alias'],
  ['a list', '---\n- x\n---\n', 'not a list of "key: value"'],
  ['no name', '---\n---\n', 'add "name: x"'],
  ['another name', skillText('y'), 'its name "y" is not its folder\'s, "x"'],
  ['a huge file', skillText('x', '', 'a'.repeat(2 ** 20)), 'larger than 1 MiB'],
])('SKILL-3 refuses a skill with %s, which then hides no other', async (_, text, reason) => {
  const files = {
    'home/.cursor/skills/x/SKILL.md': text,
    ...skill('home/.cursor', 'z'),
    ...skill('project/.codex', 'x'),
  };
  const { found, refused } = await discover(files);
  expect(found).toEqual(['home/.cursor/skills/z', 'project/.codex/skills/x']);
  expect(refused.x).toContain(reason);
});

it('SKILL-3 says what is wrong with a folder, and passes over what is no skill', async () => {
  const skillsFolder = 'home/.codex/skills';
  const { refused } = await discover(
    {
      [`${skillsFolder}/README.md`]: '',
      [`${skillsFolder}/.system/marker`]: '',
      [`${skillsFolder}/bare/notes.md`]: '',
      [`${skillsFolder}/odd/SKILL.md/file`]: '',
      'home/SKILL.md': skillText('all'),
      ...skill('home/.codex', 'two words'),
    },
    { [`${skillsFolder}/dangling`]: 'nowhere', [`${skillsFolder}/all`]: 'home' },
  );
  expect(refused).toEqual({
    all: expect.stringContaining('a link to the home'),
    bare: 'it has no SKILL.md',
    dangling: 'its folder is a link that leads nowhere',
    odd: 'its SKILL.md is not a file',
    'two words': expect.stringContaining('letters, digits'),
  });
});

const CLEAN = skillText('x', 'disable-model-invocation: true\npaths:\n  - ref', 'One\n\n---\nTwo');
it.each([
  ['nothing odd', CLEAN],
  ['a BOM', `\uFEFF${CLEAN}`],
  ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
  ['UTF-16', Buffer.from(`\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['blanks around the dashes', `\n${CLEAN.replace(/^---$/m, '--- ').replace('ref\n---', 'ref\n---\t')}`],
])('SKILL-4 reads a file with %s', async (_, text) => {
  const { skills, short } = await discover({ 'home/.codex/skills/x/SKILL.md': text, 'home/.codex/skills/x/ref': '' });
  expect(skills.get('x')).toMatchObject({ description: 'About x', typedOnly: true, body: 'One\n\n---\nTwo\n' });
  expect(skills.get('x')!.readable.map(short)).toEqual(['home/.codex/skills/x', 'home/.codex/skills/x/ref']);
});

it.each([
  ['""', 'empty'],
  ['null', 'empty'],
  ['/etc', 'absolute'],
  ['gone', 'missing'],
  ['~/notes', '"~"'],
  ['$HOME', '"$"'],
  ['../y', '".."'],
  ['.env.local', 'names a credential'],
  ['keys/server.pem', 'names a credential'],
  ['to-ssh', 'leads to a credential'],
  ['to-home', 'the home'],
  ['to-parent', 'the home'],
  ['to-root', 'the home'],
  ['{a: b}', 'not a string'],
])('SKILL-5 refuses the paths entry %s, and keeps the others', async (entry, reason) => {
  const x = 'home/.codex/skills/x';
  const { skills, short } = await discover(
    { ...skill('home/.codex', 'x', `paths:\n  - ${entry}\n  - shared`), 'home/.ssh/config': '', 'home/notes/a': '' },
    {
      [`${x}/to-ssh`]: 'home/.ssh',
      [`${x}/to-home`]: 'home',
      [`${x}/to-parent`]: '.',
      [`${x}/to-root`]: '/',
      [`${x}/shared`]: 'home/notes',
    },
  );
  expect(skills.get('x')!.refusedPaths.map((path) => path.reason)).toEqual([expect.stringContaining(reason)]);
  expect(skills.get('x')!.readable.map(short)).toEqual([x, 'home/notes']);
});

it("SKILL-6 lets no link of a project's skill lead out", async () => {
  const { skills, refused, short } = await discover(
    {
      ...skill('outside', 'folder'),
      ...skill('outside', 'file'),
      ...skill('elsewhere', 'container'),
      ...skill('project/.claude', 'paths', 'paths: [out, up]'),
      ...skill('project/kept', 'inside'),
      ...skill('project/kept', 'mine', 'paths: out'),
    },
    {
      'project/.claude/skills/folder': 'outside/skills/folder',
      'project/.claude/skills/file/SKILL.md': 'outside/skills/file/SKILL.md',
      'project/.codex': 'elsewhere',
      'project/.claude/skills/paths/out': 'outside',
      'project/.claude/skills/paths/up': 'project/kept',
      'project/.claude/skills/inside': 'project/kept/skills/inside',
      'home/.claude/skills/mine': 'project/kept/skills/mine',
      'project/kept/skills/mine/out': 'outside',
    },
  );
  const reason = 'a link leads out of the project';
  expect(refused).toEqual({ folder: reason, file: reason, container: reason });
  expect([...skills.values()].map(({ readable }) => readable.map(short))).toEqual([
    ['home/.claude/skills/mine', 'project/kept/skills/mine'],
    ['project/.claude/skills/inside', 'project/kept/skills/inside'],
    ['project/.claude/skills/paths'],
  ]);
});

it('SKILL-7 lists what was found, shadowed and refused', () => {
  const { home, project, root } = world({
    ...skill('home/.codex', 'review', 'paths: [/etc]'),
    ...skill('project/.claude', 'review'),
    'project/.claude/skills/bad/SKILL.md': skillText('"\\e[2J"'),
  });
  const options = { cwd: project, env: { HOME: home } };
  expect(runCli(['skills'], options).stdout.replaceAll(root, '')).toMatchInlineSnapshot(`
    "Skills
      /review  /home/.codex/skills/review (user)
        About review
        path "/etc" refused: it is absolute, not relative to the skill's folder

    Shadowed
      /project/.claude/skills/review (project)
        /home/.codex/skills/review comes first

    Refused
      /project/.claude/skills/bad (project)
        its name "\\u{1b}[2J" is not its folder's, "bad"
    "
  `);
  const folder = join(home, '.codex/skills/review');
  expect(JSON.parse(runCli(['skills', '--json', '--cwd', project], { env: options.env }).stdout)).toMatchObject({
    version: 1,
    skills: [{ name: 'review', scope: 'user', folder, readable: [folder], refusedPaths: [{ entry: '/etc' }] }],
    shadowed: [{ name: 'review', scope: 'project', reason: `${folder} comes first` }],
    refused: [{ name: 'bad', reason: expect.stringContaining("not its folder's") }],
  });
});

it('SKILL-7 says where skills go when there is none, and refuses a bad argument', () => {
  const { project } = world({});
  expect(runCli(['skills'], { cwd: project })).toMatchObject({ status: 0, stdout: expect.stringContaining('.codex') });
  expect(runCli(['skills', '--cwd', join(project, 'gone')])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('is not a folder'),
  });
  expect(runCli(['skills', 'list'])).toMatchObject({ status: 2, stderr: expect.stringContaining('takes no argument') });
});
