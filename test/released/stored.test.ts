import { createPrivateKey } from 'node:crypto';
import { readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { loadConfig } from '../../src/config/load.js';
import { readRepositoryFile } from '../../src/config/repository-file.js';
import { readBusAddress } from '../../src/inbox/bus/address.js';
import { Outbox } from '../../src/inbox/bus/outbox.js';
import { Opener } from '../../src/inbox/keys/sealing.js';
import { withLogin } from '../../src/mcp/oauth/authorized-fetch.js';
import { TokenStore } from '../../src/mcp/oauth/token-store.js';
import { RuleStore } from '../../src/remember/index.js';
import { brokerWith } from '../config/support.js';
import { bash, named } from '../support/frames.js';
import { readJsonLines } from '../support/json-lines.js';
import { tempDir } from '../support/temp.js';
import { KEY, onlyFileIn, OUTPUTS, sample, useStoredFolders } from './samples.js';

const brief = ({ verdict, text, line, reason }: any) => [verdict, text, line, reason].join(' ').trim();

it.each(['init.yaml', 'every-key.yaml'])('CONFIG-1 reads the released config %s as its release did', async (name) => {
  vi.stubEnv('TRACKER_TOKEN', 'sample');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { files, ...options } = await loadConfig({ config: sample(name) });
  // A preset's rules may grow.
  const rules = files!.rules.filter(({ file }) => file.endsWith('.yaml')).map(brief);
  expect({ options, rules }).toMatchObject(OUTPUTS[name]);
});

it('reads a released .acp-broker.yaml as its release did', () => {
  const { rules, ignored } = readRepositoryFile(sample('repository.yaml'), sample(''));
  expect({ rules: rules.map(brief), ignored }).toEqual(OUTPUTS['repository.yaml']);
});

it('REMEMBER-8 reads each rule that a release remembered, and it still approves', async () => {
  useStoredFolders();
  const store = new RuleStore((file, cause) => expect.unreachable(`${file}: ${cause}`));
  const stored = store.rulesOf('/home/dev/shop');
  expect(stored).toHaveLength(5);
  // A session needs a folder that exists.
  const project = tempDir();
  for (const { rule } of stored) store.add(project, rule);
  const { open, verdict } = await brokerWith('remember: true');
  const session = await open(project);
  const calls = [
    ...['cargo test --doc', 'npm run build', 'make lint', 'make'].map((command) => bash(command)),
    named('WebFetch', { url: 'https://example.com/b' }),
    named('mcp__tracker__list', {}),
  ];
  const verdicts: string[] = [];
  for (const call of calls) verdicts.push(await verdict(session, call));
  expect(verdicts).toEqual(['yes', 'yes', 'yes', 'pending', 'yes', 'yes']);
});

it('GATE-28 finds a login that a release stored, and sends its token', async () => {
  const stored = JSON.parse(readFileSync(onlyFileIn(join(useStoredFolders(), 'credentials')), 'utf8'));
  expect(new TokenStore(OUTPUTS.login).read()).toEqual(stored);
  // While the token was fresh: the server that could refresh it is gone.
  vi.useFakeTimers({ toFake: ['Date'], now: stored.refreshAt - 1 });
  onTestFinished(() => void vi.useRealTimers());
  const echo = async (_, init) => new Response(new Headers(init.headers).get('authorization'));
  const response = await withLogin(echo, OUTPUTS.login)(OUTPUTS.login.url);
  expect(await response.text()).toBe(`Bearer ${stored.tokens.access_token}`);
});

it("sends all of a released outbox, whose records open with their approver's key", async () => {
  const file = onlyFileIn(join(useStoredFolders(), 'outbox'));
  const [stored, sent] = [readJsonLines(file), [] as any[]];
  utimesSync(file, 0, 0);
  await new Outbox(readBusAddress(OUTPUTS.bus).name).sendAbandoned(async (message) => void sent.push(message));
  expect(sent).toEqual(stored);

  const opener = new Opener(createPrivateKey(readFileSync(KEY)));
  const opened = await Promise.all(sent.map(({ sealed, id }) => opener.open(Buffer.from(sealed, 'base64'), id)));
  expect(opened.map((each) => JSON.parse(each!.text))).toMatchObject([
    { rule: { text: 'Bash(make test)' } },
    { rule: { text: 'Bash(git push *)' } },
    {},
    { decided: { title: 'make deploy' } },
  ]);
});
