import { describe, expect, it, vi } from 'vitest';
import { hooked, runHook } from '../hooks/support.js';
import { bash, CLAUDE, CODEX } from '../support/frames.js';
import { until } from '../support/wait.js';
import { COMMITTED, EVERY_KIND_OF_WORK, project, sh, working } from './support.js';

async function type(agent, text: string) {
  const id = crypto.randomUUID();
  agent.host.send({ id, method: 'session/prompt', params: { sessionId: agent.id, prompt: [{ type: 'text', text }] } });
  const { result } = await agent.host.nextResponse(id);
  await agent.settle();
  return { result, reply: agent.messages().at(-1), reachedAgent: agent.agent.frames.some((frame) => frame?.id === id) };
}
const commandsOf = (agent) =>
  agent
    .updates('available_commands_update')
    .at(-1)
    .availableCommands.map(({ name }) => name);

describe('/undo', () => {
  it.each([1, 2])('UNDO-13 is answered by the broker on version %i, and the model is told once', async (protocol) => {
    const place = project(COMMITTED);
    const agent = await working(place, undefined, { protocol });
    await agent.turn('echo junk > a.txt');
    expect(commandsOf(agent)).toEqual(['undo']);
    expect(await type(agent, '/undo')).toEqual({
      result: protocol === 1 ? { stopReason: 'end_turn' } : { messageId: expect.any(String) },
      reply: expect.stringMatching(/restored {2}a.txt\n\nTo take this undo back: `\/undo \w+`$/),
      reachedAgent: false,
    });
    expect(place.read('a.txt')).toBe('a\n');
    if (protocol === 2)
      expect(agent.updates('state_update').at(-1)).toMatchObject({ state: 'idle', stopReason: 'end_turn' });
    expect((await agent.turn()).map(({ text }) => text)).toEqual([
      'go',
      expect.stringMatching(/The user took back.*a\.txt/),
    ]);
    expect(await agent.turn()).toHaveLength(1);
  });

  it('UNDO-13 tells the model of an undo at the command line too, but not inside a command of the agent', async () => {
    const place = project('touch a');
    const agent = await working(place);
    await agent.turn('rm a');
    await place.undo();
    const compact = await agent.prompt(agent.id, '/compact');
    await compact.end();
    expect([compact.prompt.length, (await agent.turn())[1].text]).toEqual([
      1,
      expect.stringContaining('The user took back'),
    ]);
  });

  it('UNDO-13 UNDO-14 is /broker-undo where the agent has an /undo, and the notice says so', async () => {
    const place = project(COMMITTED);
    const agent = await working(place);
    agent.update(agent.id, {
      sessionUpdate: 'available_commands_update',
      availableCommands: [{ name: 'undo', description: 'Its own' }],
    });
    await agent.turn('rm -rf .git');
    expect([commandsOf(agent), agent.messages()]).toEqual([
      ['undo', 'broker-undo'],
      [expect.stringContaining('`/broker-undo`')],
    ]);
    await (await agent.prompt(agent.id, '/undo')).end();
    await type(agent, '/broker-undo');
    expect(place.sh('git log --format=%s')).toBe('first\n');
  });

  it('UNDO-13 takes the arguments of the command line, and says what is wrong with them', async () => {
    const place = project('touch a "b c"');
    const agent = await working(place);
    expect((await type(agent, '/undo')).reply).toContain('Nothing to undo');
    await agent.turn('rm *');
    expect((await type(agent, '/undo nonesuch')).reply).toContain('there is no checkpoint "nonesuch"');
    expect((await type(agent, '/undo --dry-run')).reply).toContain('Would take back');
    await type(agent, '/undo -- "b c"');
    await agent.prompt(agent.id);
    expect((await type(agent, '/undo')).reply).toContain('still at work');
    expect(place.sh('ls')).toBe('b c\n');
  });
});

describe('the notice of a loss', () => {
  it.each([
    ['rm -r data .env untracked.txt', '3 files (.env, data/local.db, untracked.txt)'],
    ['rm -rf .git', 'the git repository'],
    ['git branch -qD topic', 'the branch topic'],
    ['git branch -f topic main', 'commits of the branch topic'],
    ['git stash drop -q "stash@{1}"', 'stashed work'],
    ['rm -f .git/objects/pack/*.pack', 'git'],
    ['git checkout -q -- b.txt', '1 file'],
    ['echo TODO > b.txt', '1 file'],
  ])('UNDO-14 UNDO-15 follows %s before the turn ends', async (command, what) => {
    const place = project(`${EVERY_KIND_OF_WORK}; seq 9000 >> b.txt`);
    const agent = await working(place);
    const { end } = await agent.prompt(agent.id);
    await agent.begin(bash(command));
    place.sh(command);
    await end();
    const [notice, last] = agent.host.frames.filter((frame) => frame?.method !== '_test/mark').slice(-2);
    expect(last.result).toEqual({ stopReason: 'end_turn' });
    expect(notice.params.update.content.text).toContain(what);
    expect(notice.params.update.content.text).toContain(`\`acp-broker undo ${(await place.list())[0].id}\``);
    expect((await agent.turn())[1].text).toContain(what);
    expect(agent.host.lines.join() + agent.agent.lines.join()).not.toContain('hunter2');
  });

  it('UNDO-14 does not follow ordinary work', async () => {
    const place = project(
      `${COMMITTED}; git switch -qc many; mkdir lib; for i in $(seq 30); do echo $i > lib/$i; done; git add -A; git commit -qm many`,
    );
    const agent = await working(place);
    await agent.turn(
      'mv lib src',
      'mv src lib',
      'seq 9000 > a.txt',
      'git stash -q',
      'git stash pop -q',
      'git commit -qa --amend -m again',
      'git switch -q main',
      'git merge -q many',
      'git branch -qd many',
      'git gc -q',
      'seq 9000 | tee t1 t2 tmp',
      'rm t1 t2',
      'rm tmp',
    );
    expect(agent.messages()).toEqual([]);
  });

  it('UNDO-14 follows what a background job deletes after its call, and an undo brings that back', async () => {
    const place = project('echo 1 > a; echo 2 > b; echo 3 > c');
    const agent = await working(place);
    await agent.turn('node -e 0 &');
    place.sh('rm a b c; touch persons');
    await agent.turn('touch d');
    expect(agent.messages()).toEqual([expect.stringContaining('Between calls')]);
    await place.undo(/undo (\w+)`/.exec(agent.messages()[0])![1]);
    expect(place.sh('ls')).toBe('a\nb\nc\npersons\n');
  });

  it('UNDO-14 follows a deletion that lands after its call was reported over, and one of staged files', async () => {
    const place = project(
      `${COMMITTED}; mkdir gen; for i in 1 2 3; do echo $i > gen/$i; echo new $i > staged$i; done; git add staged*`,
    );
    const before = place.state();
    const agent = await working(place);
    const { end } = await agent.prompt(agent.id);
    await agent.run('git reset -q --hard');
    place.sh('rm -r gen');
    await end();
    expect(agent.messages()).toEqual([
      expect.stringContaining('3 files (staged1'),
      expect.stringContaining('3 files (gen/1'),
    ]);
    await place.undo();
    expect(place.state()).toEqual(before);
  });

  it("UNDO-11 UNDO-14 takes neither the person's work beside a background job nor another session's for a loss", async () => {
    const place = project(`${COMMITTED}; for i in 1 2 3 4 5 6 7; do echo $i > s$i; done; touch .git/MERGE_HEAD`);
    const [agent, other] = [await working(place), await working(place)];
    await agent.turn('echo 1 > mine; node -e 0 &');
    place.sh('rm s1 .git/MERGE_HEAD; mkdir moved; mv s2 s3 s4 moved');
    const end = await agent.begin(bash('npm test'));
    await other.run('rm s5 s6 s7');
    await end();
    await place.undo((await place.list()).findLast(({ call }) => call.includes('mine'))!.id);
    expect([agent.messages(), place.sh('ls . .git/MERGE_HEAD || true')]).toEqual([[], '.:\na.txt\nb.txt\nmoved\n']);
  });

  it.each([
    [CLAUDE, { hook_event_name: 'PostToolBatch', tool_calls: [{ tool_use_id: 'call-1' }] }],
    [CODEX, { hook_event_name: 'PostToolUse', tool_use_id: 'call-1' }],
  ])("UNDO-1 UNDO-14 reaches %s's model right after a call that the hook let pass", async (agentName, event) => {
    const place = project();
    vi.stubEnv('XDG_STATE_HOME', `${place.home}/.local/state`);
    const rig = await hooked({ agentName, rules: { allow: ['Edit(./**)'], deny: ['WebFetch'] } });
    sh(rig.cwd, COMMITTED);
    const session = await rig.openHooked();
    expect((await session.use('Bash', { command: 'node cleanup.cjs' })).blocked).toBeUndefined();
    sh(rig.cwd, 'rm -rf .git');
    const { output } = await runHook(session.command, { ...event, session_id: session.id });
    vi.unstubAllEnvs();
    expect(output).toEqual({
      hookEventName: event.hook_event_name,
      additionalContext: expect.stringContaining('deleted or overwrote the git repository'),
    });
    const { hooks } =
      agentName === CODEX ? JSON.parse(rig.env.CODEX_CONFIG) : session.params._meta.claudeCode.options.settings;
    expect(hooks[event.hook_event_name]).toHaveLength(1);
  });

  it("UNDO-7 asks once about a call that has no checkpoint, at the hook and not again in the agent's request", async () => {
    vi.stubEnv('XDG_STATE_HOME', '/dev/null');
    const rig = await hooked({ rules: { allow: ['Bash(make)'], deny: ['WebFetch'] } });
    const session = await rig.openHooked();
    const hook = session.use('Bash', { command: 'make' });
    await rig.answer((await until('the prompt', () => rig.prompts()[0])).id, 'allow');
    vi.unstubAllEnvs();
    expect([(await hook).blocked, await rig.verdict(session.id, { toolCallId: 'call-1', ...bash('make') })]).toEqual([
      undefined,
      'yes',
    ]);
  });
});
