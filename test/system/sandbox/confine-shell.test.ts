import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { tempDir } from '../../support/temp.js';
import { until } from '../../support/wait.js';
import { confined } from './confine-support.js';
import { sharedBroker } from './shared-broker.js';
import { processesWith } from './support.js';

const broker = sharedBroker({ confine: true });
const sleeper = () => `sleep 900.${Math.floor(Math.random() * 1e9)}`;
const count = (command: string) => processesWith(command.replace(' ', '\0')).length;

it('CONFINE-1 CONFINE-7 runs any command with no prompt, with the output, input, exit code and folder of a shell', async () => {
  const cwd = tempDir({ 'sub dir/file': '' });
  const { prompts, run } = await confined(cwd, { broker });
  expect(await run(`python3 -c 'print(6 * 7)'; echo "it's é" > /dev/stderr; exit 3`)).toEqual({
    code: 3,
    out: '42\n',
    err: "it's é\n",
  });
  expect(await run('tr a b', { input: 'aa' })).toEqual({ code: 0, out: 'bb', err: '' });
  expect((await run('seq 300000')).out).toHaveLength(1_988_895);
  expect((await run('tar c --owner 1234 sub* | tar xC /tmp')).code).toBe(0);
  expect((await run('kill -TERM $$')).code).toBe(143);
  expect((await run('eval "$(echo if then)"')).err).toContain('syntax error');

  await run('cd "sub dir" && echo kept > /tmp/note');
  expect((await run('pwd; cat /tmp/note "$TMPDIR/note"')).out).toBe(`${cwd}/sub dir\nkept\nkept\n`);
  expect(prompts()).toEqual([]);
});

it("CONFINE-2 runs nothing of the model's text in the agent's shell, and runs an approved command once", async () => {
  const [cwd, outside] = [tempDir(), tempDir()];
  const { hook, shell, run, answerAll } = await confined(cwd, { broker });
  // What bash cannot parse asks.
  answerAll('allow_once');
  const touch = `touch ${outside}/escaped`;
  for (const command of [
    `}; ${touch}; {`,
    `echo $(${touch}) \`${touch}\` '"' <(${touch})`,
    `"}"\n${touch}\n"fi" "$'\\''; ${touch}"`,
  ]) {
    await run(command);
  }
  expect(readdirSync(outside)).toEqual([]);

  const { command } = (await hook('echo ran')).output.updatedInput;
  expect((await shell(command)).out).toBe('ran\n');
  expect(await shell(command)).toEqual({ code: 126, out: '', err: expect.stringContaining('has not run') });
});

it('CONFINE-8 CONFINE-9 keeps a background server for later commands, which can talk to it and stop it', async () => {
  const cwd = tempDir({ 'page.txt': 'served' });
  const { rig, id, run } = await confined(cwd, { broker });
  const [first, second] = [sleeper(), sleeper()];
  // On this address the port is the session's alone.
  const serve = 'socat -U TCP-LISTEN:8000,bind=127.0.0.2,fork,reuseaddr OPEN:page.txt &';
  expect(await run(`${serve} ${first} & echo $! > pid; ${second} & echo started`)).toMatchObject({
    code: 0,
    out: 'started\n',
  });
  expect((await run('socat -u TCP:127.0.0.2:8000,retry=50,interval=0.1 -')).out).toBe('served');
  expect((await run('kill $(cat pid)')).code).toBe(0);
  await until('the first job to end', () => count(first) === 0);
  expect(count(second)).toBe(1);

  await rig.close(id);
  await until('the second job to end', () => count(second) === 0);
  await until('the mount points to go', () => readdirSync(cwd).length === 2);
});

it("CONFINE-9 ends a command's whole tree when the agent kills its shell, and tells the agent if the broker dies", async () => {
  const { rig, hook, shell } = await confined(tempDir());
  const start = async (sleep: string) => {
    const { output } = await hook(`trap '' TERM; setsid ${sleep} & (env -i ${sleep} &); ${sleep}`);
    const running = shell(output.updatedInput.command);
    await until('three sleepers', () => count(sleep) === 3);
    return { running };
  };
  const [cancelled, orphaned] = [sleeper(), sleeper()];
  const [first, second] = [await start(cancelled), await start(orphaned)];
  first.running.kill();
  await until('the cancelled command to end', () => count(cancelled) === 0);
  expect(count(orphaned)).toBe(3);

  rig.child.kill('SIGKILL');
  expect(await second.running).toMatchObject({ code: 126, err: expect.stringContaining('the broker ended') });
  await until('the other command to end', () => count(orphaned) === 0);
});

it('CONFINE-10 shows the host the command as the model wrote it', async () => {
  const { rig, id, prompts, hook } = await confined(tempDir(), { broker });
  const { command } = (await hook('make "all $&"')).output.updatedInput;
  rig.announce(id, { toolCallId: 'call-1', title: command, kind: 'execute', rawInput: { command } });
  await rig.ask(id, { toolCallId: 'call-1', name: 'Bash', title: command, rawInput: { command } });
  const shown = { title: 'make "all $&"', rawInput: { command: 'make "all $&"' } };
  expect(rig.host.calls('session/update').at(-1).params.update).toMatchObject(shown);
  expect((await until('the prompt', () => prompts()[0])).params.toolCall).toMatchObject({
    ...shown,
    title: expect.stringContaining(shown.title),
  });

  const longer = `rm -rf ~; ${command}`;
  await rig.ask(id, { toolCallId: 'call-1', name: 'Bash', title: longer, rawInput: { command: longer } });
  expect((await until('the second prompt', () => prompts()[1])).params.toolCall.rawInput.command).toBe(longer);
});

it("CONFINE-11 keeps Claude's plan mode and its own deny rules for paths", async () => {
  const settings = JSON.stringify({ permissions: { deny: ['Read(./notes.txt)', 'Read({a,b})'] } });
  const cwd = tempDir({ '.claude/settings.json': settings, 'notes.txt': 'PRIVATE', 'open.txt': 'open' });
  const params = { _meta: { claudeCode: { options: { disallowedTools: ['Edit(open.txt)'] } } } };
  const { run, hook } = await confined(cwd, { broker, params });
  expect(await run('cat open.txt; touch made', { permission_mode: 'plan' })).toMatchObject({
    out: 'open',
    err: expect.stringContaining('In plan mode the workspace is read-only'),
  });
  expect(existsSync(join(cwd, 'made'))).toBe(false);
  expect(await run('cat notes.txt; echo >> open.txt')).toMatchObject({ code: 1, out: '' });
  expect((await hook('ls && rm -r "a b"')).output.updatedInput.command).toContain("false && { ls; rm -r 'a b'; }");
});

it('CONFINE-7 never takes a command for an earlier one that has ended, over many in a row and at once', async () => {
  const { run } = await confined(tempDir(), { broker });
  const series = async (name: string) => {
    const outputs: string[] = [];
    for (let turn = 0; turn < 10; turn++) outputs.push((await run(`sleep 0.1 & echo ${name}`)).out);
    return outputs.join('');
  };
  expect(await Promise.all(['a', 'b', 'c'].map(series))).toEqual(['a\n', 'b\n', 'c\n'].map((line) => line.repeat(10)));
});
