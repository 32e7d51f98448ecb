import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { bash } from '../support/frames.js';
import { until, within } from '../support/wait.js';
import { inbox } from './support.js';

// Not `fetch`, which would not send the headers that a browser sets.
async function http(url: string, headers: Record<string, string> = {}, body?: object | string) {
  const sent = request(url, { headers, method: body === undefined ? 'GET' : 'POST', agent: false });
  sent.end(typeof body === 'object' ? JSON.stringify(body) : body);
  const [response] = (await within(`a response from ${url}`, once(sent, 'response'))) as [IncomingMessage];
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

async function openPage() {
  const box = inbox();
  const rig = await box.broker();
  const asked = await rig.raise(bash('make deploy'));
  const ui = await box.ui();
  const first = await http(ui.address);
  const session = { authorization: `Bearer ${/data-token="(\w+)"/.exec(first.body)![1]}` };
  const [{ id, digest }] = await box.pending();
  const known = async () => (await http(`${ui.origin}/api/details?id=${id}`, session)).body.includes('make deploy');
  await until('the server to know the request', known);
  const answer = (headers: Record<string, string>, change = {}) =>
    http(`${ui.origin}/api/answer`, headers, { id, digest, optionId: 'yes', ...change });
  return { ...ui, box, rig, asked, first, session, answer };
}

it('INBOX-25 prints a loopback address that works once, and is not used up by a preview', async () => {
  const { address, origin, output, child } = await inbox().ui();
  expect(output.stdout).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?ticket=\w{48}\n$/);
  const statuses = [
    await http(`${origin}/`),
    await http(`${address}0`),
    await http(address, { 'sec-purpose': 'prefetch;prerender' }),
    await http(address),
    await http(address),
  ].map(({ status, body }) => `${status} ${/data-token="\w/.test(body)}`);
  expect(statuses).toEqual(['403 false', '403 false', '403 false', '200 true', '403 false']);
  child.kill('SIGINT');
  expect(await within('ui to end', once(child, 'exit'))).toEqual([0, null]);
});

it('INBOX-25 says so when its port is taken', async () => {
  const box = inbox();
  const { port } = new URL((await box.ui()).origin);
  const second = await box.run('ui', '--key', box.file, '--port', port);
  expect(second).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(`on port ${port}`) });
});

it('INBOX-26 shows and answers nothing without the session, which is no cookie', async () => {
  const { address, origin, first, session, answer, rig, asked } = await openPage();
  expect(first.headers['set-cookie']).toBeUndefined();
  const ticket = new URL(address).searchParams.get('ticket');
  for (const headers of [{}, { authorization: 'Bearer ' }, { authorization: `Bearer ${ticket}` }]) {
    const replies = [await http(`${origin}/api/updates`, headers), await http(`${origin}/api/details`, headers)];
    expect([...replies, await answer(headers)].map(({ status }) => status)).toEqual([401, 401, 401]);
  }
  expect((await http(`${origin}/inbox`)).body).toContain('data-token=""');
  expect((await http(`${origin}/..%2f..%2fserver.js`)).status).toBe(404);
  expect(rig.answers(asked)).toEqual([]);
  expect(JSON.parse((await answer({ ...session, origin })).body).ending.text).toBe('Allowed once in the inbox');
  expect(rig.answers(asked)).toEqual(['yes']);
});

it('INBOX-26 refuses another site, another port and a foreign host name, even with the session', async () => {
  const { origin, session, answer, rig, asked } = await openPage();
  const foreign = [
    { origin: 'https://site.example' },
    { origin: 'http://127.0.0.1:1' },
    { origin: 'null' },
    { host: `rebound.example:${new URL(origin).port}` },
    { 'sec-fetch-site': 'same-site' },
    { 'sec-fetch-site': 'cross-site' },
  ];
  for (const headers of foreign) expect((await answer({ ...session, ...headers })).status).toBe(403);
  expect(rig.answers(asked)).toEqual([]);
});

it('INBOX-14 signs only the digest that the page was shown, and outlasts a bad body', async () => {
  const { origin, session, answer, rig, asked } = await openPage();
  expect(JSON.parse((await answer(session, { digest: 'other' })).body).failure).toBe('stale');
  expect((await http(`${origin}/api/answer`, session, '{')).status).toBe(400);
  expect(rig.answers(asked)).toEqual([]);
});
