import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, onTestFinished } from 'vitest';
import { bash, option, OPTIONS } from '../support/frames.js';
import { launch } from '../support/spawned.js';
import { tempDir } from '../support/temp.js';
import { until } from '../support/wait.js';
import { screenshot, useChromium } from './inbox-browser.js';

const { openInbox } = useChromium();

/** The page, and the means to start a broker process with one request on it. */
async function withProcesses() {
  const opened = await openInbox();
  const waiting = async (command: string) => {
    const rig = await launch(['--approver', opened.box.approver], { env: opened.box.env });
    const asked = await rig.ask((await rig.open()).id, bash(command));
    await opened.ready(command);
    return Object.assign(rig, { asked });
  };
  const ending = (command: string) => opened.page.locator('#recent li', { hasText: command }).locator('b').innerText();
  return { ...opened, waiting, ending };
}

it('INBOX-42 has an entry for a request whose host, agent or broker ends', async () => {
  const { waiting, ending } = await withProcesses();
  const ends: [string, (rig) => unknown][] = [
    ['Cancelled as the host ended', (rig) => rig.child.stdin.end()],
    ['Cancelled as the agent ended', (rig) => rig.agent.output.resetAndDestroy()],
    ['Cancelled as the broker ended', (rig) => rig.child.kill('SIGTERM')],
    ['Lost with its broker', (rig) => rig.child.kill('SIGKILL')],
    ['Allowed once in the host', (rig) => rig.answer(rig.asked, 'yes').then(() => rig.child.stdin.end())],
  ];
  for (const [index, [text, end]] of ends.entries()) {
    await end(await waiting(`make target${index}`));
    expect(await ending(`make target${index}`)).toBe(text);
  }
});

it('INBOX-42 has that entry although ui is late to ask for it', async () => {
  const { ui, waiting, ending } = await withProcesses();
  const rig = await waiting('make deploy');
  ui.child.kill('SIGSTOP');
  rig.child.stdin.end();
  await sleep(1200);
  ui.child.kill('SIGCONT');
  expect(await ending('make deploy')).toBe('Cancelled as the host ended');
});

it('INBOX-42 has the allow that it gave to a broker which is killed right after', async () => {
  const { card, waiting, ending } = await withProcesses();
  const rig = await waiting('make deploy');
  await card('make deploy').locator('.allow').click();
  await card('make deploy').getByText('Allowed').waitFor();
  rig.child.kill('SIGKILL');
  expect(await ending('make deploy')).toBe('Allowed once in the inbox');
});

it('INBOX-32 says that an answer to a suspended broker may still take effect, and then how it ended', async () => {
  const { page, card, waiting, ending } = await withProcesses();
  const rig = await waiting('make deploy');
  rig.child.kill('SIGSTOP');
  onTestFinished(() => void rig.child.kill('SIGCONT'));
  await card('make deploy').locator('.allow').click();
  await page.getByText('Sent, and may still take effect: “yes”.').waitFor();
  // A card that has just moved takes no click.
  await until('the second answer to show', async () => {
    await card('make deploy').locator('.reject').click();
    const both = page.getByText('Sent, and may still take effect: “yes”, then “no”.');
    return both.waitFor({ timeout: 5000 }).then(
      () => true,
      () => false,
    );
  });
  await card('make deploy').getByText('is not replying. The agent may still be waiting.').waitFor();
  await screenshot(page, 'unconfirmed');
  expect(await page.locator('#toast').innerText()).toBe('');
  rig.child.kill('SIGCONT');
  await page.locator('#toast').getByText('“no” was not taken: the request had ended already (Allowed once').waitFor();
  expect([await ending('make deploy'), rig.answers(rig.asked)]).toEqual(['Allowed once in the inbox', ['yes']]);
});

it('INBOX-27 sets lasting answers apart, and says in the history how long each holds', async () => {
  const { page, rig, card, raise } = await openInbox();
  const options = [...OPTIONS, ...['session', 'project'].map((scope) => option(`acp-broker:${scope}`, 'allow_always'))];
  const asked = await raise('make', { options });
  expect(await card('make').locator('.lasting button').allInnerTexts()).toEqual([
    'always\n3',
    'acp-broker:session\n4',
    'acp-broker:project\n5',
  ]);
  await rig.answer(asked, 'always');
  for (const choice of ['acp-broker:session', 'acp-broker:project', 'yes', 'no']) {
    await rig.answer(await rig.raise(bash('make'), { options }), choice);
  }
  await page.locator('#recent li').nth(4).waitFor();
  expect((await page.locator('#recent b').allInnerTexts()).toSorted()).toEqual([
    'Allowed always in the host',
    'Allowed for the project in the host',
    'Allowed for the session in the host',
    'Allowed once in the host',
    'Rejected in the host',
  ]);
  expect(await page.locator('#recent .note').allTextContents()).toEqual([
    expect.stringMatching(/agent keeps.*:always$/),
  ]);
});

it('INBOX-47 INBOX-48 shows all that an offer would store, and then all that it did store', async () => {
  const config = join(tempDir({ 'c.yaml': 'remember: true' }), 'c.yaml');
  const { box, page, card, raise } = await openInbox({ config, enforce: 'off', cwd: tempDir() });
  const scripts = ['a', 'b', 'c', 'd', 'e'].map((name) => `./scripts/${name.repeat(67)}.sh`);
  const rules = scripts.map((script) => `Bash(${script} *)`);
  await Promise.all([raise(scripts.join(' && ')), raise('cargo test --lib'), raise('git push')]);
  await card('git push').getByText('Cannot be remembered: it may push or publish.').waitFor();
  expect((await card('cargo test').innerText()).match(/you have not allowed that yet/g)).toHaveLength(1);
  expect(await card('scripts').locator('.lasting .rules').allTextContents()).toEqual(
    ['session', 'project'].map((scope) => `In this ${scope}, allow ${rules.join(' ')}`),
  );
  expect(await card('scripts').locator('.title').count()).toBe(0);
  await screenshot(page, 'offers', true);

  await card('scripts').getByRole('button', { name: 'In this project' }).click();
  const stored = page.locator('#recent li', { hasText: 'Allowed for the project' });
  await stored.getByText(`acp-broker rules forget '${rules.join("' '")}' --cwd`).waitFor();

  // Only the rules are blocked: a checkpoint may be writing beside them just now.
  const store = join(box.env.HOME, '.local/state/acp-broker/rules');
  rmSync(store, { recursive: true });
  writeFileSync(store, 'in the way');
  await card('cargo test').getByRole('button', { name: 'In this project' }).click();
  for (const place of [card('cargo test'), page.locator('#recent li', { hasText: 'cargo test' })]) {
    await place.getByText(/for this session only.*ENOTDIR/).waitFor();
    expect(await place.innerText()).toContain('Allowed for the session in the inbox');
  }
  await screenshot(page, 'remembered', true);
});

it('INBOX-25 answers from any of seven tabs, and opens again after all were closed', async () => {
  const { ui, page, rig, raise, answered } = await openInbox();
  const context = page.context();
  const open = async (address: string) => {
    const tab = await context.newPage();
    await tab.goto(address);
    return tab;
  };
  const first = await raise('first');
  for (let count = 1; count < 7; count++) await (await open(`${ui.origin}/inbox`)).locator('.card').waitFor();
  const second = await rig.raise(bash('second'));
  await context.pages()[6].locator('.card', { hasText: 'second' }).locator('.allow').click();
  await page.locator('.card', { hasText: 'first' }).locator('.reject').click();
  expect([await answered(first), await answered(second)]).toEqual([['no'], ['yes']]);

  for (const tab of context.pages()) await tab.close();
  await (await open(ui.address)).locator('#recent li').nth(1).waitFor();
});

it('INBOX-25 accuses nobody when ui was started again on its port, and lets the old tab back in', async () => {
  const { box, ui, page, ready, raise } = await openInbox();
  await raise('make');
  ui.child.kill();
  await once(ui.child, 'exit');
  const again = await box.ui('--port', new URL(ui.origin).port);
  const advice = async () => (await page.locator('#locked').isVisible()) && page.locator('#locked').innerText();
  expect(await until('the advice', advice)).toMatch(
    /printed last\. Each run has its own\.\s+.*start acp-broker ui again/,
  );
  await page.goto(ui.address);
  expect(await until('the advice', advice)).not.toContain('was used');
  await (await page.context().newPage()).goto(again.address);
  await ready('make');
});
