import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { whyDiskIsForeign } from '../../src/process/foreign-disk.js';
import { embed } from '../support/embedded.js';
import { bash, INJECTED_CALL, KANDEV, named } from '../support/frames.js';
import { policyFile } from '../support/policy-file.js';
import { launch } from '../support/spawned.js';
import { tempDir } from '../support/temp.js';

const write = (path: string) => named('Write', { file_path: path });

describe("a subagent's folder", () => {
  async function start() {
    const [cwd, outside] = [tempDir({ 'private/key': '' }), tempDir()];
    const policy = policyFile({ allow: ['Edit(./**)', 'Bash(echo *)'], deny: ['Read(./private/**)'] });
    const rig = await embed({ policy }, { protocol: 2 });
    const { id } = await rig.open([], { cwd });
    const announce = (parent: string, sessionId: string, fields = {}) =>
      rig.update(parent, { sessionUpdate: 'subagent_update', sessionId, ...fields });
    announce(id, 'child', { cwd: outside });
    announce('child', 'grandchild');
    announce('grandchild', 'third');
    return { rig, id, cwd, announce };
  }

  it("TRUST-8 is its parent's at any depth, until an update sets or clears it", async () => {
    const { rig, id, cwd, announce } = await start();
    const verdicts = async () => [await rig.verdict('third', bash('echo > a')), await rig.verdict('third', write('a'))];
    expect(await verdicts()).toEqual(['pending', 'pending']);
    announce('child', 'grandchild', { cwd });
    expect(await verdicts()).toEqual(['yes', 'yes']);
    announce('child', 'grandchild', { cwd: null });
    expect(await verdicts()).toEqual(['pending', 'pending']);
    announce(id, 'child', { cwd: null });
    expect(await verdicts()).toEqual(['yes', 'yes']);
    announce(id, 'child', { cwd: 'relative' });
    expect(await verdicts()).toEqual(['pending', 'pending']);
  });

  it('TRUST-8 is where its relative paths and folders start, for restrictions too', async () => {
    const { rig, id, cwd, announce } = await start();
    const inSub = { ...bash('echo > a'), rawInput: { command: 'echo > a', cwd: 'sub' } };
    expect(await rig.verdict('third', inSub)).toBe('pending');
    announce(id, 'child', { cwd: join(cwd, 'private') });
    expect(await rig.verdict('third', named('Read', { file_path: 'key' }))).toBe('no');
  });
});

describe("an agent whose disk is not the broker's", () => {
  const RULES = { allow: ['Edit(./**)', 'Bash(npm test *)'], deny: ['Bash(git push *)'] };
  const CALLS = [bash('awk 1 .e*'), bash('ls'), named('Read', { file_path: 'a' }), write('a'), bash('npm test > out')];

  async function verdictsOf(rig, cwd: string, calls: object[]) {
    const { id } = await rig.open([KANDEV], { cwd });
    const verdicts: string[] = [];
    for (const call of calls) verdicts.push(await rig.verdict(id, call));
    return verdicts.join(' ');
  }

  it('PLACE-1 PLACE-2 gets only the approvals that hold on any disk, and the log says what to do', async () => {
    const bin = tempDir();
    writeFileSync(join(bin, 'docker'), '#!/bin/sh\nexec "$@"\n', { mode: 0o755 });
    const flags = ['--allow-reads', '--trust', 'kandev', '--policy', policyFile(RULES)];
    const calls = [...CALLS, bash('npm test'), INJECTED_CALL, bash('git push')];
    expect(await verdictsOf(await launch(flags), tempDir(), calls)).toBe('yes yes yes yes yes yes yes no');

    const rig = await launch(flags, { launcher: [join(bin, 'docker')] });
    expect(await verdictsOf(rig, tempDir(), calls)).toBe('pending pending pending pending pending pending yes no');
    await rig.logged('Start the broker inside');

    const config = join(tempDir({ config: 'checkpoints: false' }), 'config');
    const unkept = await launch([...flags, '--config', config], { launcher: [join(bin, 'docker')] });
    expect(await verdictsOf(unkept, tempDir(), calls)).toBe('pending pending pending pending pending yes yes no');
  });

  it('PLACE-1 is known by a launcher that a script of its own starts', async () => {
    const bin = tempDir();
    symlinkSync('/bin/sh', join(bin, 'ssh'));
    writeFileSync(join(bin, 'agent'), `#!/bin/sh\n${bin}/ssh -c '"$@"; true' sh "$@"\n`, { mode: 0o755 });
    const rig = await launch(['--allow-reads'], { launcher: [join(bin, 'agent')] });
    expect(await verdictsOf(rig, tempDir(), [bash('ls')])).toBe('pending');
  });

  it('PLACE-1 is not mistaken for one that only tries out a sandbox of its own', async () => {
    const bin = tempDir();
    symlinkSync('/bin/sh', join(bin, 'bwrap'));
    writeFileSync(join(bin, 'agent'), `#!/bin/sh\n${bin}/bwrap -c 'sleep 60; true' >/dev/null &\nexec "$@"\n`, {
      mode: 0o755,
    });
    const rig = await launch(['--allow-reads'], { launcher: [join(bin, 'agent')] });
    // Only Linux shows what a process's streams are.
    expect(await verdictsOf(rig, tempDir(), [bash('ls')])).toBe(process.platform === 'linux' ? 'yes' : 'pending');
  });

  it('PLACE-1 PLACE-2 is known by a session whose folder is not here, where a path rule leaves every file in doubt', async () => {
    const rig = await embed({ approveAll: true, policy: policyFile({ deny: ['Read(.env)'] }) });
    const calls = [bash('python3 link-to-it'), named('Read', { file_path: '.env' }), named('WebSearch')];
    expect(await verdictsOf(rig, join(tempDir(), 'elsewhere'), calls)).toBe('pending no yes');
    expect(rig.logs).toContainEqual(
      expect.objectContaining({ level: 'warn', message: expect.stringContaining('inside') }),
    );
  });

  it.each([
    ['/usr/bin/docker run -i image agent', true],
    ['env A=b ssh host agent', true],
    ['sudo kubectl exec -i pod -- agent', true],
    ['npx -y some-agent --acp', false],
    ['agent --runtime docker', false],
    ['node /opt/docker/agent.js', false],
  ])('PLACE-1 is told from the command %s: %s', (command, isForeign) => {
    expect(whyDiskIsForeign({ command: command.split(' ') }) !== undefined).toBe(isForeign);
  });
});
