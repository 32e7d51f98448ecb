import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type ListenOptions } from 'node:net';
import { basename, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, it, onTestFinished } from 'vitest';
import { tempDir } from '../../support/temp.js';
import { until } from '../../support/wait.js';
import { confined } from './confine-support.js';

/** A server that answers, once the client has finished sending, with what it got in capitals. */
async function serve(address: ListenOptions = { port: 0, host: '127.0.0.1' }) {
  const seen = { connections: 0 };
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    let got = '';
    seen.connections++;
    socket.on('error', () => {}).on('data', (chunk) => (got += chunk));
    socket.on('end', () => socket.end(got.toUpperCase()));
  }).listen(address);
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return Object.assign(seen, { server, port: (server.address() as AddressInfo).port });
}

const send = (word: string, to: string) => `echo ${word} | socat -t 60 - ${to}`;
const toPort = (port: number) => send('hello', `TCP:127.0.0.1:${port}`);

function portsOf(pid: number) {
  const rows = execFileSync('ss', ['-Hltnp'], { encoding: 'utf8' }).split('\n');
  return rows.filter((row) => row.includes(`pid=${pid},`)).map((row) => Number(/:(\d+) /.exec(row)![1]));
}

it('NETWORK-1 NETWORK-2 asks once for a port while the client waits, whatever else is approved', async () => {
  const [listed, wanted, unwanted] = [await serve(), await serve({ port: 0 }), await serve()];
  const config = {
    approveAll: true,
    allow: ['WebFetch', 'WebFetch(domain:localhost)'],
    sandbox: { hosts: [`localhost:${listed.port}`] },
  };
  const { rig, run, answer, turn } = await confined(tempDir(), { config });
  expect([(await run(toPort(listed.port))).out, rig.prompts()]).toEqual(['HELLO\n', []]);

  const all = run([wanted, unwanted, wanted, unwanted].map(({ port }) => toPort(port)).join('; '));
  await until('the prompt', () => rig.prompts()[0]);
  expect(wanted.connections).toBe(0);
  expect((await answer('allow_once')).title).toContain(`localhost:${wanted.port}`);
  expect((await answer('reject_once')).title).toContain(`localhost:${unwanted.port}`);
  expect(await all).toMatchObject({
    out: 'HELLO\nHELLO\n',
    err: expect.stringContaining(`connecting to localhost:${unwanted.port}, which is not approved`),
  });
  await turn.end();
  await rig.prompt('session');
  expect([(await run(toPort(wanted.port))).out, rig.prompts().length, unwanted.connections]).toEqual(['HELLO\n', 2, 0]);
});

it("NETWORK-3 keeps closed the ports of every broker and of the host's servers, though all of localhost is listed", async () => {
  const [ofHost, injected, other] = [await serve(), await serve(), await serve()];
  const entry = (name: string, port: number) => ({ name, url: `http://localhost:${port}/mcp` });
  const second = await confined(tempDir());
  const { rig, run } = await confined(tempDir(), {
    config: { gate: ['tools'], inject: [entry('injected', injected.port)], sandbox: { hosts: ['localhost'] } },
    params: { mcpServers: [{ ...entry('tools', ofHost.port), type: 'http', headers: [] }] },
  });
  const own = [rig, second.rig].flatMap(({ child }) => portsOf(child.pid!));
  expect(own).toHaveLength(3);
  for (const port of [...own, ofHost.port, injected.port]) {
    const { out, err } = await run(`${toPort(port)}; curl -s --noproxy '' http://localhost:${port}/`);
    expect(out).toBe('The sandbox does not allow connecting to localhost\n');
    expect(err).toContain(`localhost:${port} (the broker's own)`);
  }
  expect((await run(toPort(other.port))).out).toBe('HELLO\n');
  expect([ofHost.connections, injected.connections, rig.prompts()]).toEqual([0, 0, []]);
});

it("NETWORK-4 shows a command's server on this machine while it runs, and a port that is taken as taken", async () => {
  const [taken, freed, ofHost] = [await serve(), await serve(), await serve()];
  const mcpServers = [{ name: 'tools', type: 'http', url: `http://localhost:${ofHost.port}/`, headers: [] }];
  const { rig, run } = await confined(tempDir({ 'page.txt': 'served' }), { params: { mcpServers } });
  const listen = (port: number) => `socat -U TCP-LISTEN:${port},fork,reuseaddr OPEN:page.txt`;
  expect((await run(listen(taken.port))).err).toContain('Address already in use');

  for (const { server } of [freed, ofHost]) server.close();
  // These two would get what is sent to `localhost` for another server.
  const impostors = [`socat -U TCP6-LISTEN:${taken.port},bind=[::1],fork OPEN:page.txt`, listen(ofHost.port)];
  const started = `until [ $(ss -Hltnp | grep -c socat) = 2 ]; do sleep 0.05; done`;
  await run(`${impostors.join(' & ')} & ${started}; ${listen(freed.port)} & echo $! > pid`);
  const visit = (port = freed.port, host = '127.0.0.1') => text(connect(port, host)).catch(({ code }) => code);
  await until('the page', async () => (await visit()) === 'served');
  expect([await visit(taken.port, '::1'), await visit(ofHost.port)]).toEqual(['ECONNREFUSED', 'ECONNREFUSED']);
  expect((await run(`socat -u TCP:127.0.0.1:${freed.port} -; kill $(cat pid)`)).out).toBe('served');
  await until('the port to be free', async () => (await visit()) === 'ECONNREFUSED');
  expect(rig.prompts()).toEqual([]);
});

it('NETWORK-5 lets commands use their own Unix sockets, and none that was made outside', async () => {
  const [cwd, tools] = [tempDir({ 'run/a': '', 'node_modules/a': '' }), tempDir()];
  const paths = ['run/socket', 'node_modules/socket', `${tools}/socket`];
  const abstract = basename(cwd);
  const outside = await Promise.all(
    [...paths.map((path) => (path.startsWith('/') ? path : join(cwd, path))), `\0${abstract}`].map((path) =>
      serve({ path }),
    ),
  );
  await serve({ path: join(tools, 'named') });
  // As a container's would be: the table of this machine's network does not list it.
  const listen = ['socat', '-U', 'UNIX-LISTEN:container,fork', 'SYSTEM:echo PRIVATE'];
  const container = spawn('unshare', ['--map-root-user', '--net', ...listen], { cwd, stdio: 'ignore' });
  const relative = spawn('socat', listen.slice(1), { cwd: join(cwd, 'node_modules'), stdio: 'ignore' });
  onTestFinished(() => [container, relative].forEach((child) => child.kill()));
  execFileSync('python3', ['-c', "import socket; socket.socket(socket.AF_UNIX).bind('left-over')"], { cwd });
  await until("the container's socket", () =>
    ['.', 'node_modules'].every((folder) => existsSync(join(cwd, folder, 'container'))),
  );
  const { run } = await confined(cwd, { config: { sandbox: { read: [tools, join(tools, 'named')] } } });

  const own = ['/tmp/own', 'left-over', 'run/container', '/tmp/container'];
  const start = own.map((path) => `socat -U UNIX-LISTEN:${basename(path)},fork,unlink-early 'SYSTEM:echo own'`);
  await run(own.map((path, index) => `(cd $(dirname ${path}) && exec ${start[index]}) &> /dev/null &`).join(' '));
  await run(own.map((path) => `until socat -u UNIX:${path} -; do sleep 0.05; done`).join('; '));
  const closed = [...paths, 'container', 'node_modules/container', 'node_modules/run/socket'].map((path) =>
    send('closed', `UNIX:${path}`),
  );
  await run('mv run node_modules/');
  const tries = [
    ...own.map((path) => `socat -u UNIX:${path} -`),
    ...closed,
    send('closed', `ABSTRACT:${abstract},unix-tightsocklen=0`),
    send('closed', `ABSTRACT:${abstract}`),
    send('named', `UNIX:${tools}/named`),
  ];
  expect((await run(tries.join('; '))).out).toBe(`${'own\n'.repeat(4)}NAMED\n`);

  const running = run(`touch started; until [ -c late ]; do sleep 0.05; done; ${send('closed', 'UNIX:late')}`);
  await until('the command to start', () => existsSync(join(cwd, 'started')));
  outside.push(await serve({ path: join(cwd, 'late') }));
  expect((await running).out).toBe('');
  expect(outside.map(({ connections }) => connections)).toEqual([0, 0, 0, 0, 0]);
});
