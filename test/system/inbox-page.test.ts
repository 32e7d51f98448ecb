import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { hostname } from 'node:os';
import { expect, it, onTestFinished } from 'vitest';
import { newKey } from '../inbox/support.js';
import { bash, named, option } from '../support/frames.js';
import { useChromium } from './inbox-browser.js';

const { openInbox, openTab } = useChromium();

it('INBOX-27 shows a request as it comes, counts it in the title, and answers it with a click', async () => {
  const { rig, page, card, raise, answered } = await openInbox();
  const asked = await raise('make deploy');
  const shown = await card('make deploy').innerText();
  const { reason } = rig.broker.pending()[0].decision;
  for (const fact of ['claude-agent-acp', '/work/shop', 'main agent', hostname(), ' s ago', reason])
    expect(shown).toContain(fact);
  expect(await page.title()).toBe('(1) Inbox · acp-broker');

  await card('make deploy').getByRole('button', { name: 'yes' }).click();
  expect([await answered(asked), rig.withdrawn()]).toEqual([['yes'], [asked]]);
  await page.locator('#recent li', { hasText: /Allowed once in the inbox.*make deploy/ }).waitFor();
  expect(await page.title()).toBe('Inbox · acp-broker');
  await page.getByText('Nothing is waiting').waitFor();
});

it('INBOX-28 selects and answers with keys, by the kind of an option or its place on the screen', async () => {
  const { rig, page, card, ready, raise, answered } = await openInbox();
  const options = [option('cancel', 'reject_once'), option('always', 'allow_always'), option('no', 'reject_once')];
  const asked = [await raise('first'), await raise('second', { options }), await raise('third')];
  for (const key of ['Control+a', 'j', 'a', 'r']) await page.keyboard.press(key);
  expect(await answered(asked[1])).toEqual(['no']);
  expect(rig.broker.pending()).toHaveLength(2);
  // The agent lists its lasting option first, and the page draws it last.
  expect(await card('third').locator('.options button').allTextContents()).toEqual(['yesa', 'nor', 'always3']);
  for (const [text, index, keys, answer] of [
    ['third', 2, 'j3', 'always'],
    ['first', 0, 'ka', 'yes'],
  ] as const) {
    // A slow answer moves the cards, which then take no key for a moment.
    await page
      .locator('#recent li')
      .nth(index === 2 ? 0 : 1)
      .waitFor();
    await ready(text);
    for (const key of keys) await page.keyboard.press(key);
    expect(await answered(asked[index])).toEqual([answer]);
  }
  await page.keyboard.press('?');
  await page.getByRole('dialog').waitFor();
});

it('INBOX-29 reaches the buttons below a large diff with one key', async () => {
  const { rig, page, card, ready, answered } = await openInbox();
  const newText = 'line\n'.repeat(30_000);
  const asked = await rig.raise({ name: 'Write', kind: 'edit', content: [{ type: 'diff', path: '/big', newText }] });
  await ready('Write');
  await page.keyboard.press('o');
  await card('Write').locator('.allow:enabled').waitFor();
  await page.keyboard.press('a');
  await card('Write').locator('.allow:enabled').waitFor();
  const { y, height } = (await card('Write').locator('.allow').boundingBox())!;
  expect([y > 56, y + height <= 900, rig.answers(asked)]).toEqual([true, true, []]);
  await page.keyboard.press('a');
  expect(await answered(asked)).toEqual(['yes']);
});

it('INBOX-29 leaves every card in its place when one ends, so a late click or key hits nothing', async () => {
  const { rig, page, card, raise } = await openInbox();
  const [first, second] = [await raise('first'), await raise('second')];
  const aim = (await card('first').locator('.allow').boundingBox())!;
  const place = await card('second').boundingBox();

  await rig.answer(first, 'no');
  await card('first').getByText('Rejected in the host').waitFor();
  await raise('third');
  expect(await card('second').boundingBox()).toEqual(place);
  await page.mouse.click(aim.x + 5, aim.y + 5);
  await page.keyboard.press('a');

  // In one task, since the pause after clearing is shorter than a loaded machine's hiccups.
  const underPointer = await page.evaluate(({ x, y }) => {
    document.getElementById('clear')!.click();
    const button = document.elementFromPoint(x + 5, y + 5)!.closest('button')!;
    button.click();
    return [button.closest('.card')!.ariaLabel, button.disabled];
  }, aim);
  expect(underPointer).toEqual(['Bash: second', true]);
  await raise('fourth');
  await page.keyboard.press('a');
  await raise('fifth');
  expect([rig.answers(second), rig.broker.pending().length]).toEqual([[], 4]);
});

it('INBOX-29 answers nothing out of sight with a key', async () => {
  const { rig, page, ready, answered } = await openInbox();
  const asked = await rig.raise(bash(`ls${'\n'.repeat(200)}reboot`));
  await ready('reboot');
  await page.keyboard.press('a');
  expect(await page.evaluate(() => scrollY)).toBeGreaterThan(2000);
  await ready('reboot');
  expect(rig.answers(asked)).toEqual([]);
  await page.keyboard.press('a');
  expect(await answered(asked)).toEqual(['yes']);
});

it('INBOX-21 keeps markup as text, and makes hidden characters visible', async () => {
  const { box, page, card, ready } = await openInbox();
  const markup = '<img src=x onerror=alert(1)><b>\u202E\u001B';
  const rig = await box.broker({}, { agentName: markup, cwd: `/${markup}` });
  const call = { ...named(markup, { text: markup }), content: [{ type: 'diff', path: markup, newText: markup }] };
  const asked = await rig.raise(call, { options: [option(markup, 'reject_once')] });
  await ready('onerror');
  expect(await card('onerror').locator('.added').innerText()).toBe('+<img src=x onerror=alert(1)><b>\\u{202e}\\u{1b}');
  await card('onerror').locator('.reject').click();
  await page.locator('#recent li').waitFor();
  expect(rig.answers(asked)).toEqual([markup]);
  expect(await page.locator('#columns img').count()).toBe(0);
  expect(await page.locator('body').textContent()).not.toMatch(/[\u202E\u001B]/);
});

it('INBOX-30 allows a 20 MB diff only once it is shown, with every added line as added', async () => {
  const { rig, card, ready, answered } = await openInbox();
  const newText = `${'-'.repeat(40_000)}\n${`${'x'.repeat(99)}\n`.repeat(200_000)}the last line`;
  const asked = await rig.raise({ name: 'Write', kind: 'edit', content: [{ type: 'diff', path: '/big', newText }] });
  await ready('Write');
  const big = card('').first();
  expect(await big.locator('.allow').isDisabled()).toBe(true);
  await big.locator('.opener').click();
  await big.locator('.allow:enabled').waitFor();
  const shown = await big.evaluate((made) =>
    [...made.querySelectorAll('.added')].map((run) => run.textContent).join(''),
  );
  expect(shown === `+${newText.replaceAll('\n', '\n+')}`).toBe(true);
  await big.locator('.allow').click();
  expect(await answered(asked)).toEqual(['yes']);
});

it('INBOX-31 notifies a person who looks elsewhere, without the command', async () => {
  const { page, raise } = await openInbox({}, { permissions: ['notifications'] });
  await page.evaluate(() => {
    const shown = ((window as any).shown = [] as string[]);
    window.Notification = new Proxy(Notification, {
      construct(real, [title, options]) {
        shown.push(`${title}: ${options.body}`);
        return new real(title, options);
      },
    });
  });
  await raise('seen');
  await page.evaluate(() => (document.hasFocus = () => false));
  await raise('missed');
  await page.locator('#notify[aria-pressed=true]').click();
  await raise('muted');
  expect(await page.evaluate(() => (window as any).shown)).toEqual(['claude-agent-acp is waiting: Bash in shop']);
});

it('INBOX-32 says when an answer fails, a broker hangs or ends, or the server is gone', async () => {
  const { box, rig, ui, page, card, raise } = await openInbox({ approver: newKey().approver });
  await box.plant(() => undefined);
  await page.getByText('Left out 1 broker that gave no usable reply').waitFor();
  await raise('make');
  await card('make').locator('.allow').click();
  await card('make').getByText("was not taken: this key is not one of the broker's").waitFor();
  expect(rig.broker.pending()).toHaveLength(1);

  await page.clock.install();
  await page.route('**/api/answer', (route) => route.abort());
  await card('make').locator('.reject').click();
  await card('make').getByText('Sent, and may still take effect: “no”').waitFor();
  await page.clock.fastForward('02:01');
  await card('make').getByText('“no” was never confirmed').waitFor();
  await rig.broker.close();
  await page.getByText('Cannot tell whether anything is waiting').waitFor();
  ui.child.kill();
  await page.getByText('Not connected').waitFor();
});

it('INBOX-25 INBOX-26 lasts through a reload, and opens for no other browser, port or frame', async () => {
  const { ui, page, ready, raise } = await openInbox();
  await raise('make deploy');
  await page.reload();
  await ready('make deploy');
  expect([page.url(), await page.context().cookies()]).toEqual([`${ui.origin}/inbox`, []]);

  const second = await openTab(ui.address);
  await second.getByText('If that was not you').waitFor();
  expect(await second.locator('.card').count()).toBe(0);

  const neighbour = createServer((_, response) => {
    response.setHeader('content-type', 'text/html').end(`<iframe src="${ui.origin}/inbox"></iframe>`);
  });
  await once(neighbour.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => neighbour.close().closeAllConnections());
  await page.goto(`http://127.0.0.1:${(neighbour.address() as AddressInfo).port}/`);
  expect(await page.evaluate(() => sessionStorage.length + localStorage.length)).toBe(0);
  expect(await page.frames()[1].locator('#bar').count()).toBe(0);
});

it('INBOX-29 answers nothing with a key while the request is behind the top bar', async () => {
  const { rig, page, card, ready, raise, answered } = await openInbox();
  const asked = await raise('first');
  await rig.raise(bash(`ls${'\n'.repeat(200)}reboot`));
  await ready('reboot');
  const { y } = (await card('first').locator('.allow').boundingBox())!;
  // The buttons behind the bar, and then just below it with the command still hidden.
  for (const top of [10, 60]) {
    await page.evaluate((offset) => scrollTo(0, offset), y - top);
    await page.keyboard.press('a');
    expect(await page.evaluate(() => scrollY)).toBeLessThan(10);
    await ready('first');
    expect(rig.answers(asked)).toEqual([]);
  }
  await page.keyboard.press('a');
  expect(await answered(asked)).toEqual(['yes']);
});

it.each(['cleared', 'still there'])('INBOX-27 has a new request in view after a long one that is %s', async (state) => {
  const { rig, page, card, ready, raise, answered } = await openInbox({}, { viewport: { width: 1200, height: 500 } });
  for (let count = 0; count < 30; count++) await rig.answer(await rig.raise(bash('history')), 'no');
  await page.getByText('Nothing is waiting').waitFor();
  await rig.raise(bash(`ls${'\n'.repeat(60)}reboot`));
  await ready('reboot');
  await card('reboot').locator('.reject').click();
  await page.evaluate(() => scrollBy(0, 600));
  await (state === 'cleared' ? page.getByText('Nothing is waiting') : card('reboot').getByText('Rejected')).waitFor();
  const asked = await raise('next');
  const { y, height } = (await card('next').boundingBox())!;
  expect([y >= 56, y + height <= 500]).toEqual([true, true]);
  if (state !== 'cleared') return;
  await page.keyboard.press('a');
  expect(await answered(asked)).toEqual(['yes']);
});

it('INBOX-36 INBOX-37 reveals masked values on request and until it ends, and shows no codes', async () => {
  const { box, page, card, ready } = await openInbox();
  const rig = await box.broker({}, { agentName: 'plain' });
  const asked = await rig.raise({ title: 'Delete a secret', kind: 'other', rawInput: { secret: 'prod-db-main' } });
  await ready('Delete a secret');
  expect(await card('Delete').innerText()).not.toMatch(/prod-db-main|unknown/);
  await page.getByRole('button', { name: 'Reveal masked values' }).click();
  await card('Delete').getByText('"secret": "prod-db-main"').waitFor();
  await page.keyboard.press('v');
  await card('Delete').locator('.mask').waitFor();

  await rig.ask((await rig.open()).id, bash('make'));
  await ready('make');
  expect(new Set(await page.locator('.session').allInnerTexts()).size).toBe(2);

  await page.keyboard.press('v');
  await card('Delete').getByText('"secret": "prod-db-main"').waitFor();
  await rig.answer(asked, 'no');
  await card('Delete').getByText('Rejected').waitFor();
  await page.keyboard.press('v');
  expect(await page.locator('body').textContent()).not.toContain('prod-db-main');
});

it('INBOX-45 puts arguments that come after the request on its card, in its place', async () => {
  const { box, rig, page, card, ready, raise, answered } = await openInbox();
  const asked = await rig.raise({ ...named('mcp__ssh__run'), toolCallId: 'late' });
  await raise('second');
  const [early] = await box.entries();
  rig.update(rig.session, { sessionUpdate: 'tool_call_update', toolCallId: 'late', rawInput: { host: 'db-2' } });
  await ready('db-2');
  expect(await page.locator('.card').evaluateAll((cards) => cards.map(({ ariaLabel }) => ariaLabel))).toEqual([
    'mcp__ssh__run: mcp__ssh__run',
    'Bash: second',
  ]);
  expect([await box.client.locate(early.id), await page.locator('#recent li').count()]).toEqual([
    { failure: 'stale' },
    0,
  ]);
  await card('db-2').locator('.allow').click();
  expect(await answered(asked)).toEqual(['yes']);
});
