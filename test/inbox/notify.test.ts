import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, it, onTestFinished } from 'vitest';
import { bash, CLAUDE, initializeResult, named } from '../support/frames.js';
import { until } from '../support/wait.js';
import { inbox } from './support.js';

/** A webhook on loopback that replies with these statuses in turn, and then with 200. */
async function receiver(...statuses: number[]) {
  const posts: { body: string; headers: Record<string, unknown> }[] = [];
  const server = createServer(async (request, response) => {
    posts.push({ body: await text(request), headers: request.headers });
    response.writeHead(statuses.shift() ?? 200).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { posts, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/secret-topic` };
}

it.each([
  [1, {}, 'agent_message_chunk'],
  [1, { session: { notices: {} } }, 'notice'],
  [2, {}, 'notice'],
])(
  'INBOX-40 tells a host of protocol %i with %j that the session waits',
  async (protocol, clientCapabilities, kind) => {
    const rig = await inbox().broker({ unattended: true, deadlineMs: 600_000 }, { protocol, initialize: false });
    const greeting = await rig.call('initialize', { protocolVersion: protocol, clientCapabilities });
    await greeting.respond(initializeResult(protocol, CLAUDE, []));
    await rig.raise(bash('make private-target'));
    const [{ params }, ...more] = rig.host.calls('session/update');
    expect([params.sessionId, params.update.sessionUpdate, more]).toEqual([rig.session, kind, []]);
    expect(JSON.stringify(params)).toMatch(new RegExp(`Bash waits for approval.*${rig.broker.pending()[0].id}.*10m`));
    expect(JSON.stringify(params)).not.toContain('private-target');
  },
);

it('INBOX-40 sends nothing more to a host that is asked itself', async () => {
  const rig = await inbox().broker();
  await rig.raise(bash('make'));
  expect(rig.host.calls('session/update')).toEqual([]);
});

it('INBOX-41 tells the webhook of what still waits, in one message and without arguments', async () => {
  const { url, posts } = await receiver();
  const webhook = { url, after: 1000, format: 'json', headers: { authorization: 'Bearer key' } };
  const rig = await inbox().broker({ webhook, machine: 'ci-7' });
  await rig.answer(await rig.raise(named('Answered')), 'yes');
  await Promise.all([rig.raise(bash('make private-target')), rig.raise(named('<!channel>', { to: 'private-name' }))]);
  const [first, second] = rig.broker.pending().map(({ id }) => id);
  const { body, headers } = await until('the webhook', () => posts[0]);
  expect(headers).toMatchObject({ authorization: 'Bearer key', 'content-type': 'application/json' });
  expect(JSON.parse(body).text.replace(/\d+s/g, '1s').split('\n')).toEqual([
    `claude-agent-acp on ci-7 has waited 1s for approval of Bash (request ${first})`,
    `claude-agent-acp on ci-7 has waited 1s for approval of __channel_ (request ${second})`,
  ]);
});

it('INBOX-41 works without an approver, and tries a failed message again without logging the address', async () => {
  const { url, posts } = await receiver(500);
  const box = inbox();
  const rig = await box.broker({ webhook: { url, after: 1 }, approver: undefined });
  await rig.raise(bash('make'));
  const { body, headers } = await until('a second try', () => posts[1]);
  expect([body, headers['content-type']]).toEqual([
    expect.stringMatching(/^claude.* Bash /),
    expect.stringMatching('text/plain'),
  ]);
  expect(rig.logs.filter(({ level }) => level === 'warn')).toEqual([expect.objectContaining({ cause: 'status 500' })]);
  expect(JSON.stringify(rig.logs)).not.toContain('secret-topic');
  expect([rig.broker.pending().length, box.sockets()]).toEqual([1, []]);
});

it.each([
  [{ url: 'ntfy.example/secret' }, 'webhook.url must start with'],
  [{ url: 'https://me:secret@ntfy.example' }, 'webhook.url cannot hold a login'],
  [{ url: 'https://ntfy.example', headers: { a: 'secret\nb' } }, 'webhook.headers has a character'],
])('INBOX-41 refuses %j at the start, and does not quote it', async (webhook, message) => {
  await expect(inbox().broker({ webhook })).rejects.toThrow(new RegExp(`^${message}(?!.*secret)`));
});
