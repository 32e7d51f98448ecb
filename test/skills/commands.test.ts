import { PassThrough } from 'node:stream';
import { describe, expect, it } from 'vitest';
import { Session } from '../../src/acp/session.js';
import { SessionOrderedWriter } from '../../src/acp/wire/session-order.js';
import { CommandList } from '../../src/acp/command-list.js';
import { embed } from '../support/embedded.js';
import { Side } from '../support/side.js';
import { skill, world } from './fixtures.js';

const namesOf = (list) => list.map(({ name }) => name).join(' ');
const listsAt = (host: Side) =>
  host.frames.flatMap((frame) => {
    const list = (frame.params?.update ?? frame.result)?.availableCommands;
    return list ? [namesOf(list)] : [];
  });

describe.each([1, 2])('protocol %i', (protocol) => {
  const own = (...names: string[]) =>
    names.map((name) => ({ ...(protocol === 2 && { type: 'command' }), name, description: 'own' }));
  const update = (...names: string[]) => ({
    sessionUpdate: 'available_commands_update',
    availableCommands: own(...names),
  });
  async function start(files = skill('home/.codex', 'review')) {
    return { ...world(files), rig: await embed({ skills: true }, { protocol }) };
  }

  it('SKILL-8 offers skills after the session has opened, when the agent sends no list', async () => {
    const { rig, project } = await start(skill('home/.codex', 'review', 'argument-hint: a branch'));
    const { id } = await rig.open([], { cwd: project });
    await rig.settle();
    const [opened, listed] = rig.host.frames.slice(1);
    expect(opened.result).toEqual({ sessionId: id });
    expect(listed.params).toMatchObject({
      sessionId: id,
      update: { availableCommands: [{ name: 'review', description: 'About review', input: { hint: 'a branch' } }] },
    });
  });

  it("SKILL-8 adds to each list of the agent's, and lists a shared name once", async () => {
    const { rig, project } = await start();
    const { id } = await rig.open([], { cwd: project });
    rig.update(id, update('compact', 'review'));
    rig.update(id, update());
    await rig.settle();
    expect(listsAt(rig.host)).toEqual(['review', 'compact review', 'review']);
  });

  it("SKILL-13 gives a name of the agent's to a user's skill, and never to a project's", async () => {
    const { rig, project } = await start({ ...skill('home/.codex', 'review'), ...skill('project/.cursor', 'logout') });
    const { id } = await rig.open([], { cwd: project });
    rig.update(id, update('logout', 'review'));
    await rig.settle();
    expect(rig.host.calls('session/update').at(-1).params.update.availableCommands).toMatchObject([
      { name: 'logout', description: 'own' },
      { name: 'review', description: 'About review' },
    ]);
    expect((await rig.prompt(id, '/logout')).prompt[0].text).toBe('/logout');
    expect((await rig.prompt(id, '/review')).prompt[0].text).toContain('Steps of review.');
  });

  it('SKILL-8 keeps a list that came before the session, or before it was resumed', async () => {
    const { rig, project } = await start();
    const call = await rig.call('session/new', { cwd: project, mcpServers: [] });
    rig.update('early', update('compact'));
    await call.respond({ sessionId: 'early' });
    await rig.open([], { method: 'session/resume', sessionId: 'early', cwd: project });
    await rig.settle();
    expect(listsAt(rig.host)).toEqual(['compact', 'compact review', 'compact review']);
  });

  it("SKILL-8 gives each session its own project's skills, and touches no list without any", async () => {
    const { rig, project, home } = await start(skill('project/.agents', 'deploy'));
    const [first, second] = [await rig.open([], { cwd: project }), await rig.open([], { cwd: home })];
    rig.update(first.id, update('compact'));
    rig.update(second.id, update('compact'));
    await rig.settle();
    expect(listsAt(rig.host)).toEqual(['deploy', 'compact deploy', 'compact']);
  });
});

it("SKILL-8 adds to the list in version 2's response, and leaves the agent's entries as they were written", async () => {
  const { project } = world(skill('home/.codex', 'review'));
  const rig = await embed({ skills: true }, { protocol: 2 });
  rig.host.send({ id: 1, method: 'session/new', params: { cwd: project } });
  await rig.agent.nextCall('session/new');
  const entry = '{ "type":"command", "name":"compact", "description":"\\u0041", "_meta":{"n":12345678901234567890} }';
  rig.agent.write(`{"jsonrpc":"2.0","id":1,"result":{"sessionId":"s","availableCommands":[${entry}]}}\n`);
  await rig.settle();
  expect(listsAt(rig.host)).toEqual(['compact review']);
  expect(rig.host.lines[1]).toContain(entry);
});

it("SKILL-8 sends the list again when a provider's commands change, and only then", async () => {
  const stream = new PassThrough();
  const host = new Side('host', stream, new PassThrough());
  const session = new Session('s', {});
  const context: any = { sessions: { of: () => session }, agent: { profile: { protocol: 1 } } };
  const list = new CommandList({ ...context, toHost: new SessionOrderedWriter(stream) });
  const later = [{ name: 'local', description: 'second' }];
  list.add(() => [{ name: 'local', description: 'first' }]);
  list.add(() => later);
  list.changed(session);
  list.sessionOpened(session);
  list.changed(session);
  later.push({ name: 'docs:search', description: 'remote' });
  list.changed(session);
  stream.end();
  await host.ended;
  expect(listsAt(host)).toEqual(['local', 'local docs:search']);
  expect(host.lines.join()).not.toContain('second');
});
