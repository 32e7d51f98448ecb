// To start a broker and try its sandbox costs more than most cases, so the tests of a file share one.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll } from 'vitest';
import { BIN } from '../../support/cli.js';
import { Rig } from '../../support/rig.js';
import { Side } from '../../support/side.js';
import { isolatedEnv, removeTree, writeFiles } from '../../support/temp.js';
import { within } from '../../support/wait.js';

const PUPPET = join(import.meta.dirname, '../../support/puppet-agent.js');

export interface SharedBroker {
  home: string;
  env: Record<string, string>;
  rig: Rig & { child: ChildProcessWithoutNullStreams };
}

/** `options` are flags, or a config. Each test opens sessions of its own on it. `prepare` fills the home, and may give variables. */
export function sharedBroker(
  options: object | string[],
  prepare: (home: string) => Record<string, string> | void = () => {},
) {
  const shared = {} as SharedBroker;
  let stop = async () => {};
  beforeAll(async () => {
    const home = (shared.home = realpathSync(mkdtempSync(join(tmpdir(), 'acpb-'))));
    const flags = Array.isArray(options) ? options : ['--config', join(home, 'config.yaml')];
    if (flags !== options) writeFiles(home, { 'config.yaml': JSON.stringify({ version: 1, ...options }) });
    shared.env = isolatedEnv({ HOME: home, ...prepare(home) });
    const server = createServer({ noDelay: true }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const agent = [process.execPath, PUPPET, String((server.address() as AddressInfo).port)];
    const child = spawn(process.execPath, [BIN, ...flags, '--', ...agent], {
      env: shared.env,
    });
    const exited = once(child, 'exit');
    let stderr = '';
    child.stderr.on('data', (chunk) => (stderr += chunk));
    stop = async () => {
      child.stdin.end();
      await within('the broker to exit', exited).finally(() => child.kill('SIGKILL'));
    };
    const failed = exited.then(() => Promise.reject(new Error(`The broker exited: ${stderr}`)));
    const [socket] = await within('the agent to start', Promise.race([once(server, 'connection'), failed])).finally(
      () => server.close(),
    );
    shared.rig = Object.assign(
      new Rig(new Side('host', child.stdout, child.stdin), new Side('agent', socket, socket), {}),
      { child },
    );
    await shared.rig.initialize();
  });
  afterEach(() => shared.rig.checkBrokerFrames());
  afterAll(() => stop().finally(() => removeTree(shared.home)));
  return shared;
}
