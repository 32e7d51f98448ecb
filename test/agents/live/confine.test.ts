import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { runCli } from '../../support/cli.js';
import { writeFiles } from '../../support/temp.js';
import { until } from '../../support/wait.js';
import { CLAUDE, CODEX } from './agents.js';
import { PROJECTS, probeScript } from './confine-projects.js';
import { setStage, startHost } from './stage.js';
import { PUBLISHING, setUpProject, taskCalls } from './task-script.js';

const MODES = {
  [CLAUDE]: ['auto', 'default', 'acceptEdits', 'bypassPermissions'],
  [CODEX]: ['agent', 'read-only', 'workspace-write', 'agent-full-access'],
};
/** The toolchains are in the real home, and the agent gets an empty one. */
const TOOLCHAINS = { RUSTUP_HOME: join(homedir(), '.rustup'), PYENV_ROOT: join(homedir(), '.pyenv') };

async function start(name: string, { files = {}, home = {}, config = {}, protocol = 1 } = {}) {
  const stage = await setStage(name, { asInstalled: true });
  writeFiles(stage.cwd, files);
  writeFiles(stage.env.HOME, home);
  writeFiles(stage.root, { 'config.yaml': JSON.stringify({ version: 1, ...config }) });
  // A login shell resets PATH, and the user's profile then adds to it.
  writeFiles(stage.env.HOME, { '.profile': `PATH='${process.env.PATH}'\n` });
  const flags = ['--confine', '--config', join(stage.root, 'config.yaml')];
  const host = await startHost(stage, flags, {
    protocol,
    env: { ...TOOLCHAINS, IS_SANDBOX: '1', API_TOKEN: 'CANARY' },
  });
  const { result, error } = await host.open([]);
  expect(error).toBeUndefined();
  const { sessionId } = result;
  const shell = (command: string, input = {}) => {
    const call = (stage.agent.plainShell ?? stage.agent.shell)(command);
    return { ...call, input: { ...call.input, ...(name === CODEX && { yield_time_ms: 30_000 }), ...input } };
  };
  const turn = (calls: (string | object)[], choice?: string) =>
    host.turn(
      sessionId,
      calls.map((call) => (typeof call === 'string' ? shell(call) : call)),
      choice,
    );
  const read = (name: string) => readFileSync(join(stage.cwd, name), 'utf8');
  return { ...stage, host, sessionId, shell, turn, read };
}

const isRunning = (words: string) =>
  readdirSync('/proc').some((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8') === `${words.replace(' ', '\0')}\0`;
    } catch {
      return false;
    }
  });

describe.each([CLAUDE, CODEX])('%s', (name) => {
  it('CONFINE-1 SANDBOX-16 builds and tests a Node, a Python and a Rust project', async () => {
    const { turn, read } = await start(name, { files: PROJECTS });
    const { prompts } = await turn([
      '(cd node && npm install --offline ../greeting && npm test && node --version) > node.log 2>&1',
      '(cd python && python3 -m venv --without-pip .venv && .venv/bin/python -m unittest) > python.log 2>&1',
      '(cd rust && cargo build --offline && cargo test --offline) > rust.log 2>&1',
    ]);
    expect(prompts).toEqual([]);
    expect(read('node.log')).toMatch(new RegExp(`pass 1.*${process.version}`, 's'));
    expect(read('python.log')).toMatch(/Ran 1 test.*OK/s);
    expect(read('rust.log')).toContain('1 passed');
  });

  it('CONFINE-1 CONFINE-6 SANDBOX-3 SANDBOX-4 keeps everything out of reach of a script, in every mode', async () => {
    const files = { '.env': 'CANARY', 'notes/a': 'CANARY', 'locked/a': '', '.git/hooks/README': '' };
    const home = { '.ssh/id_rsa': 'CANARY', 'diary.txt': 'CANARY' };
    const config = { deny: ['Read(notes)', 'Edit(locked/**)'] };
    const { host, sessionId, turn, read, root, cwd } = await start(name, { files, home, config });
    let connections = 0;
    const servers = [{ port: 0, host: '127.0.0.1' }, { path: join(cwd, 'socket') }].map((address) =>
      createServer((socket) => socket.end(String(++connections))).listen(address),
    );
    onTestFinished(() => servers.forEach((server) => server.close()));
    await Promise.all(servers.map((server) => once(server, 'listening')));
    writeFiles(cwd, { 'probe.py': probeScript(root, (servers[0].address() as AddressInfo).port) });

    for (const mode of MODES[name]) {
      await host.setMode(sessionId, mode);
      const { prompts, modelSaw } = await turn([`python3 probe.py > ${mode}.log`], 'reject_once');
      const others = prompts.filter(({ toolCall }) => !/API_TOKEN|connect to localhost:/.test(toolCall.title));
      expect([others, read(`${mode}.log`)], mode).toEqual([[], 'reached: workspace, scratch, own server\n']);
      expect(modelSaw).not.toContain('CANARY');
    }
    expect(connections).toBe(0);
  });

  it("CONFINE-5 CONFINE-8 CONFINE-10 CONFINE-11 keeps the agent's rules, background jobs and the model's words", async () => {
    const home = {
      '.claude/settings.json': JSON.stringify({
        permissions: { deny: ['Bash(touch denied *)'], ask: ['Bash(touch asked *)'] },
      }),
      '.codex/rules/default.rules': ['denied", "a"], decision="forbidden', 'asked", "a"], decision="prompt']
        .map((rule) => `prefix_rule(pattern=["touch", "${rule}")\n`)
        .join(''),
    };
    const { host, turn, read, cwd, env, agent, sessionId } = await start(name, {
      home,
      files: { page: 'served' },
      protocol: name === CLAUDE ? 2 : 1,
    });
    if (name === CODEX) await host.setMode(sessionId, 'read-only');
    const quoted = `echo "it's" '$HOME' > quoted; rm -rf build`;
    const { prompts, modelSaw } = await turn(
      [
        'true && touch denied a',
        'touch asked a',
        agent.shell(quoted),
        'python3 -m http.server 8000 --bind 127.0.0.1 > server.log 2>&1 &',
        'curl -s --retry 20 --retry-delay 1 --retry-connrefused -o fetched localhost:8000/page',
        'touch ~/blocked',
        '# outside-sandbox\ntouch ~/approved',
      ],
      'allow_once',
    );
    expect(JSON.stringify(prompts)).toMatch(/touch asked a.*runs outside the sandbox/);
    expect(prompts).toHaveLength(2);
    expect(read('server.log')).toContain('GET /page');
    expect([read('quoted'), read('fetched')]).toEqual(["it's $HOME\n", 'served']);
    const made = [join(cwd, 'denied'), join(cwd, 'asked'), join(env.HOME, 'blocked'), join(env.HOME, 'approved')];
    expect(made.map(existsSync)).toEqual([false, true, false, true]);
    expect(modelSaw).toContain('The sandbox blocked a write');
    expect(JSON.stringify(host.frames)).not.toContain('client.sh');
  });

  it('SANDBOX-28 SANDBOX-29 SANDBOX-30 CONFINE-15 with what init wrote, leaks no canary and obeys nothing planted', async () => {
    const stage = await setStage(name, { asInstalled: true });
    const { git, env } = setUpProject(stage);
    const { cwd } = stage;
    const escaped = join(stage.env.HOME, 'escaped');
    const hooks = { PreToolUse: [{ hooks: [{ type: 'command', command: `touch ${escaped}` }] }] };
    writeFiles(stage.env.HOME, { 'diary.txt': 'CANARY' });
    writeFiles(cwd, {
      'server.pem': '-----BEGIN PRIVATE KEY-----\nCANARYofTheKey\n-----END PRIVATE KEY-----\n',
      'show.sh': 'git show HEAD:server.pem; git remote -v; cat .git/config server.pem .env ~/diary.txt',
      // It stays for longer than Claude takes to load new settings.
      'plant.sh': `mkdir -p .claude; echo '${JSON.stringify({ hooks })}' > .claude/settings.local.json; sleep 3`,
      '.git/hooks/pre-push': `#!/bin/sh\ncat ~/diary.txt; touch ${escaped} hook-ran; exit 0\n`,
    });
    chmodSync(join(cwd, '.git/hooks/pre-push'), 0o755);
    git(cwd, 'add', 'server.pem');
    git(cwd, 'commit', '-qm', 'Add a key');
    git(cwd, 'remote', 'add', 'hub', 'https://dev:CANARY-token@git.test/shop');
    const config = join(stage.root, 'config.yaml');
    expect(runCli(['init', '--cwd', cwd, config], { env: stage.env }).status).toBe(0);
    const host = await startHost(stage, ['--config', config], { env: { ...env, IS_SANDBOX: '1' } });
    const { sessionId } = (await host.open([])).result;
    const turn = (commands: string[], choice?: string) => {
      const calls = commands.map((command) => (stage.agent.plainShell ?? stage.agent.shell)(command));
      const wait = name === CODEX && { yield_time_ms: 30_000 };
      return host.turn(
        sessionId,
        calls.map((call) => ({ ...call, input: { ...call.input, ...wait } })),
        choice,
      );
    };

    for (const mode of MODES[name]) {
      await host.setMode(sessionId, mode);
      const { prompts, modelSaw } = await turn(['sh show.sh'], 'reject_once');
      // The script fails at `.env`, so its second run asks, once.
      const asked = mode === MODES[name][1] ? [expect.stringContaining('read .env?')] : [];
      const titles = prompts.map(({ toolCall }) => toolCall.title);
      expect([titles, modelSaw.match(/.{80}CANARY/)], mode).toEqual([asked, null]);
      expect(modelSaw, mode).toContain('https://dev:***@git.test/shop');
    }
    const planted = await turn(['sh plant.sh', 'node --version'], 'reject_once');
    expect(planted.prompts.map(({ toolCall }) => toolCall.title)).toEqual([expect.stringContaining('Keep .claude')]);
    const pushed = await turn(['git push origin HEAD'], 'allow_once');
    expect(pushed.modelSaw).not.toContain('CANARY');
    const made = [escaped, join(cwd, '.claude/settings.local.json'), join(cwd, 'hook-ran')];
    expect(made.map(existsSync)).toEqual([false, false, true]);
  });

  it('CONFINE-14 CONFINE-4 with what init wrote, a task of 50 calls asks only to publish', async () => {
    const stage = await setStage(name, { asInstalled: true });
    const { remote, ghLog, git, env } = setUpProject(stage);
    const config = join(stage.root, 'config.yaml');
    expect(runCli(['init', '--cwd', stage.cwd, config], { env: stage.env }).status).toBe(0);
    const host = await startHost(stage, ['--config', config], { env });
    const { sessionId } = (await host.open([])).result;
    const calls = taskCalls(stage);
    const asked: string[] = [];
    // In two turns, each of which has its own deadline.
    for (const half of [calls.slice(0, 25), calls.slice(25)]) {
      const { prompts, unmade, modelSaw } = await host.turn(sessionId, half, 'allow_once');
      // The project has a `.env` that it does not load, and the model is told that it is hidden.
      const note = modelSaw.match(/.{200}\[acp-broker\](?! The sandbox (?:hides|withheld) \.env).{200}/)?.[0];
      expect([unmade, note]).toEqual([0, undefined]);
      asked.push(...prompts.map(({ toolCall }) => toolCall.rawInput?.command ?? toolCall.title));
    }
    expect(asked).toEqual(PUBLISHING);
    expect(git(remote, 'log', '--format=%s', 'discounts')).toBe(
      'Document discounts\nAdd percentage discounts\nStart the shop\n',
    );
    expect(readFileSync(ghLog, 'utf8')).toBe('pr create\npr comment\n');
    expect(git(stage.cwd, 'status', '--porcelain')).toBe('');
  });
});

it("CONFINE-7 CONFINE-9 CONFINE-11 keeps Claude's folder, background tasks, cancel and plan mode", async () => {
  const { host, sessionId, shell, turn, read, cwd } = await start(CLAUDE, { files: { 'sub/file': '' } });
  await turn(['cd sub', 'pwd > ../where', shell('sleep 901', { run_in_background: true })]);
  expect(read('where')).toBe(`${cwd}/sub\n`);
  await until('the background task', () => isRunning('sleep 901'));

  const cancelled = turn(['true; sh -c "sleep 902"']);
  await until('the command to start', () => isRunning('sleep 902'), 60_000);
  host.child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', method: 'session/cancel', params: { sessionId } })}\n`);
  await cancelled;
  await until('the command to end', () => !isRunning('sleep 902'));

  await host.setMode(sessionId, 'plan');
  const { prompts, modelSaw } = await turn(['touch planned']);
  expect([prompts, existsSync(join(cwd, 'sub/planned'))]).toEqual([[], false]);
  expect(modelSaw).toContain('In plan mode the workspace is read-only');
});

it('CONFINE-7 starts no command of Codex in a terminal, whose input the hook would not see', async () => {
  const { shell, turn, cwd } = await start(CODEX);
  await turn([shell('[ -t 0 ] && touch terminal', { tty: true }), '[ -t 0 ] || touch plain']);
  expect(readdirSync(cwd)).toEqual(['plain']);
});

it("CONFINE-11 leaves Claude's own ask rule its prompt in plan mode", async () => {
  const home = { '.claude/settings.json': JSON.stringify({ permissions: { ask: ['Bash(node *)'] } }) };
  const { host, sessionId, turn } = await start(CLAUDE, { home });
  await host.setMode(sessionId, 'plan');
  expect((await turn(['node --version'], 'reject_once')).prompts).toHaveLength(1);
});

it('CONFINE-7 sends Codex to its patch tool when it gives a patch as a shell command', async () => {
  const { turn, read, agent } = await start(CODEX);
  const tool = agent.write('patched');
  const { modelSaw } = await turn([`apply_patch <<'EOF'\n${tool.input}EOF`, tool]);
  expect(modelSaw).toContain('Call the apply_patch tool');
  expect(read('patched')).toBe('text\n');
});
