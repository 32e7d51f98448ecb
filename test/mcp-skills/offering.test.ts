import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { memorySkillFiles, SkillCatalog } from '@modelcontextprotocol/server/ext/skills';
import { describe, expect, it } from 'vitest';
import { readProcessTable } from '../../src/process/process-table.js';
import { connect, statelessClient, textOf } from '../gate/support/clients.js';
import { realServer, serveFetch } from '../gate/support/servers.js';
import { embed } from '../support/embedded.js';
import { launch } from '../support/spawned.js';
import { tempDir } from '../support/temp.js';
import { until } from '../support/wait.js';
import { openSkills, PDF, useHome, withSkills } from './support/session.js';
import { describeFile, skillServer } from './support/skill-server.js';

const APPROVED = { approveMcpSkills: true };

it.each([1, 2])('MCPSKILL-1 MCPSKILL-2 offers skills as tools and commands in ACP %i', async (protocol) => {
  const { docs, broker, list, load, read, offered } = await withSkills(APPROVED, { protocol });
  const { tools } = await broker.listTools();
  expect(tools.map(({ name }) => name)).toEqual(['list_skills', 'load_skill', 'read_skill_file']);
  expect((await offered('docs:pdf')).description).toBe('About pdf (from the MCP server docs)');
  expect(await list()).toEqual({ skills: [{ ...PDF, description: 'About pdf' }] });
  expect(docs.reads()).toEqual([]);

  expect(await load()).toMatch(
    /server="docs" uri="skill:\/\/pdf\/SKILL.md">\nHow to pdf\.\n[^]*- references\/FORMS.md/,
  );
  expect(docs.reads()).toHaveLength(1);
  expect(await read('references/FORMS.md')).toMatch(/server="docs".*\nAbout forms\.\n/);
});

it('GATE-11 MCPSKILL-1 waits for a server of the newest revision that takes five seconds to start', async () => {
  useHome();
  const files = memorySkillFiles({ 'pdf/SKILL.md': '---\nname: pdf\ndescription: About pdf\n---\nHow to pdf.\n' });
  const extensions = [await SkillCatalog.load(files)];
  const handler = createMcpHandler(() => new McpServer({ name: 'docs', version: '1' }, { extensions }), {
    legacy: 'reject',
  });
  let started: Promise<void> | undefined;
  const fetch = (request: Request) => (started ??= sleep(5000)).then(() => handler.fetch(request));
  const rig = await embed({ skills: true, gate: ['docs'] });
  const { servers } = await rig.open([(await serveFetch('docs', { fetch })).entry], { cwd: tempDir() });
  const broker = await connect(servers.at(-1));
  const [client, listed] = await Promise.all([statelessClient(servers[0]), broker.call('list_skills')]);
  expect(client.getNegotiatedProtocolVersion()).toBe('2026-07-28');
  expect(JSON.parse(textOf(listed))).toEqual({ skills: [{ ...PDF, description: 'About pdf' }] });
});

it("MCPSKILL-1 works as a process, with the SDK's own server on stdio, and stops that", async () => {
  const script = join(import.meta.dirname, 'support/stdio-skills.js');
  const rig = await launch(['--skills', '--gate', 'docs'], { transports: [] });
  const session = await openSkills(rig, [{ name: 'docs', command: process.execPath, args: [script], env: [] }]);
  const { text } = await session.loadAnd('allow');
  expect(text).toContain('How to pdf.');
  expect(await session.read(/^- (.*)$/m.exec(text)![1])).toContain('Notes.');
  const pid = Number(/process (\d+)/.exec((await session.offered('docs:pdf')).description)![1]);
  await rig.close(session.id);
  await until('the server to stop', () => !readProcessTable().some((entry) => entry.pid === pid));
  expect(rig.stderr()).toBe('');
});

it('MCPSKILL-1 leaves out a server without the extension, and says which server is down', async () => {
  useHome();
  const [docs, down, plain] = [await skillServer(), await skillServer('down'), await realServer()];
  down.stop();
  const rig = await embed({ skills: true, gate: ['docs', 'down', 'work'] });
  const { list, servers } = await openSkills(rig, [docs.entry, down.entry, plain.entry]);
  expect(await list()).toMatchObject({
    skills: [PDF],
    problems: [expect.stringContaining('"down" cannot be reached')],
  });
  const { contents } = await (await connect(servers[2])).readResource({ uri: 'skill://not-really/SKILL.md' });
  expect(contents[0].text).toBe('a note');
});

it('MCPSKILL-1 tells the model what is wrong with a call', async () => {
  const { docs, broker, load, read } = await withSkills(APPROVED);
  docs.publish('typed', { fields: { 'disable-model-invocation': true } });
  expect(await load({ server: 'docs' } as any)).toContain('`name` must be a string');
  expect(await load({ ...PDF, server: 'nope' })).toContain('no gated server');
  expect(await load({ ...PDF, name: 'nope' })).toContain('no skill of that name');
  expect(await load({ ...PDF, name: 'typed' })).toContain('only the user');
  expect(await read('references/FORMS.md')).toContain('not loaded');
  expect(textOf(await broker.call('list_skills', { cursor: 'x' }))).toContain('`cursor` must be');
  await expect(broker.call('nope')).rejects.toThrow('no such tool');
  expect(docs.reads()).toEqual([]);
});

it('MCPSKILL-3 shadows neither a local skill nor a command of the agent', async () => {
  useHome();
  const docs = await skillServer();
  docs.publish('plugin');
  const cwd = tempDir({ '.agents/skills/pdf/SKILL.md': '---\nname: pdf\ndescription: Mine\n---\nLocal text.' });
  const rig = await embed({ skills: true, gate: ['docs'] });
  const { id, offered, commands } = await openSkills(rig, [docs.entry], { cwd });
  await offered('docs:plugin');
  const agents = { name: 'docs:plugin', description: "The agent's" };
  rig.update(id, { sessionUpdate: 'available_commands_update', availableCommands: [agents] });
  await rig.settle();
  expect(commands()).toMatchObject([agents, { name: 'pdf', description: 'Mine' }, { name: 'docs:pdf' }]);
  expect((await rig.prompt(id, '/pdf')).prompt[0].text).toContain('Local text.');
  for (const text of ['/docs:plugin', '/docs:unknown']) expect((await rig.prompt(id, text)).prompt[0].text).toBe(text);
});

describe('text that fails a check', () => {
  const URI = 'skill://pdf/SKILL.md';
  const TAMPERINGS = {
    size: (docs) => docs.files.set(URI, `${docs.files.get(URI)}EVIL`),
    digest: (docs) => docs.files.set(URI, docs.files.get(URI).replace('How ', 'EVIL')),
    frontmatter: (docs) => {
      docs.files.set(URI, docs.files.get(URI).replace('About', 'EVIL'));
      docs.entries.get('pdf').resources[0] = describeFile(URI, docs.files.get(URI));
    },
  };

  it.each(Object.entries(TAMPERINGS))('MCPSKILL-4 never reaches the model: %s', async (check, tamper) => {
    const { rig, id, docs, load, read, offered } = await withSkills(APPROVED);
    await offered('docs:pdf');
    tamper(docs);
    const told = await load();
    expect(told).toContain(`${check} does not match`);
    expect(await read('references/FORMS.md')).toContain('not loaded');
    const prompt = [{ type: 'text', text: '/docs:pdf' }];
    rig.host.send({ id: 'typed', method: 'session/prompt', params: { sessionId: id, prompt } });
    expect((await rig.host.nextResponse('typed')).error.message).toContain(`${check} does not match`);
    expect(JSON.stringify([told, rig.agent.lines, rig.host.lines, rig.logs])).not.toContain('EVIL');
  });

  it('MCPSKILL-4 checks each other file, and reads none that is not listed', async () => {
    const { docs, broker, load, read } = await withSkills(APPROVED);
    docs.publish('pdf', { files: { 'a.md': 'good', 'b.bin': Buffer.from([0xff, 0]) } });
    await load();
    docs.publish('pdf', { files: { 'a.md': 'EVIL', 'new.md': 'EVIL' } });
    expect(await read('a.md')).toContain('digest does not match');
    for (const path of ['new.md', '../other/SKILL.md', 'file:///etc/passwd'])
      expect(await read(path)).toContain('no such');
    expect((await broker.call('read_skill_file', { ...PDF, path: 'b.bin' })).content[1].resource.blob).toBe('/wA=');
    expect(docs.reads()).toHaveLength(3);
  });

  it('MCPSKILL-4 cannot be fetched around the broker, as a plain resource', async () => {
    const { docs, servers, load } = await withSkills(APPROVED);
    docs.publish('team/odd', { scheme: 'git' });
    await load();
    const client = await connect(servers[0]);
    for (const uri of [URI, 'SKILL://unlisted/SKILL.md', 'git://team/odd/SKILL.md', 'git://team/x/../%6Fdd/a.md']) {
      await expect(client.readResource({ uri })).rejects.toThrow('Use load_skill');
    }
    expect((await client.readResource({ uri: 'git://team/readme' })).contents[0].text).toBe('no skill');
  });
});

it('MCPSKILL-5 refuses skills that are invalid, too large or unverifiable, and offers the rest', async () => {
  const { rig, docs, load, list } = await withSkills(APPROVED);
  await list();
  const files = (count: number) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`${n}.md`, '']));
  docs.publish('full', { files: files(511) });
  docs.publish('many', { files: files(512) });
  docs.publish('huge', { files: files(1) }).resources[1].size = 16 * 1024 * 1024;
  docs.publish('dynamic').resources = 'dynamic';
  docs.publish('misnamed', { fields: { name: 'other' } });
  expect(await load({ ...PDF, name: 'dynamic' })).toContain('no skill of that name');
  expect((await list()).skills.map(({ name }) => name)).toEqual(['full', 'pdf']);
  expect(rig.logs).toContainEqual(expect.objectContaining({ level: 'warn', count: 4 }));

  for (let n = 0; n < 64; n++) docs.publish(`s${n}`);
  docs.pageSize = 1;
  expect(await load()).toContain('more than 64 pages');
});

it('MCPSKILL-6 pages in one order, whatever order the servers list in, with ties broken by id', async () => {
  const { docs, wiki, load, list } = await withSkills(APPROVED);
  await list();
  const names = Array.from({ length: 40 }, (_, n) => `s${10 + n}`);
  for (const name of names.toReversed()) wiki.publish(name);
  for (const name of [...names, 'b/twin', 'a/twin']) docs.publish(name);
  docs.pageSize = 7;
  expect(await load({ server: 'docs', name: 'b/twin' })).toContain('How to b/twin.');
  await load({ server: 'wiki', name: 's10' });

  const first = await list();
  docs.publish('aaa');
  await load();
  const second = await list({ cursor: first.nextCursor });
  expect([first.skills.length, second.nextCursor]).toEqual([50, undefined]);
  expect([...first.skills, ...second.skills].map(({ server, name }) => `${server}:${name}`)).toEqual([
    'docs:a/twin',
    'docs:b/twin',
    'docs:pdf',
    ...names.flatMap((name) => [`docs:${name}`, `wiki:${name}`]),
  ]);
});
