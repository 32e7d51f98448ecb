import { once } from 'node:events';
import { expect, it } from 'vitest';
import { newKey } from '../inbox/support.js';
import { bash } from '../support/frames.js';
import { until } from '../support/wait.js';
import { fleet, link, startServer } from './bus-support.js';
import { screenshot, useChromium } from './inbox-browser.js';

const { openTab } = useChromium();

/** A page with one request, from a broker whose link to the bus can be cut. */
async function oneOnTheBus() {
  const server = await startServer();
  const [{ box, broker }, wire] = [fleet(server.url), await link(server.port)];
  const rig = await broker({ bus: wire.url, machine: 'ci-7' });
  const asked = await rig.raise(bash('make deploy'));
  const ui = await box.ui('--bus', server.url);
  const page = await openTab(ui.address);
  const card = page.locator('.card');
  await card.locator('.allow:enabled').waitFor();
  return { server, box, wire, rig, asked, ui, page, card };
}

it('INBOX-32 INBOX-50 keeps the card of a broker that is cut off, and brings it back if it was dismissed', async () => {
  const { wire, rig, asked, page, card } = await oneOnTheBus();
  wire.cut();
  await card.getByText('Its broker on ci-7 is out of reach').waitFor();
  await card.locator('.allow').click();
  await card.getByText('Not sent: “yes”').waitFor();
  expect([await page.locator('#count').innerText(), await page.locator('#recent li').count()]).toEqual([
    '1 may be waiting',
    0,
  ]);
  await screenshot(page, 'cut-off');

  await card.getByRole('button', { name: 'Dismiss' }).click();
  await page.locator('#recent').getByText('Dismissed while out of reach').waitFor();
  wire.mend();
  await card.locator('.allow:enabled').waitFor();
  expect([rig.answers(asked), await page.locator('#recent li').count()]).toEqual([[], 0]);
});

it('INBOX-32 INBOX-50 says "Not sent" while the bus or ui is down, and never that the request was lost', async () => {
  const { server, wire, rig, asked, ui, page, card } = await oneOnTheBus();
  await page.evaluate(() => {
    const observer = new MutationObserver(() => ((window as any).ended ??= document.querySelector('[data-outcome]')));
    observer.observe(document.body, { subtree: true, attributes: true, childList: true });
  });
  await server.stop();
  await page.getByText(`The bus ${server.url} is out of reach`).waitFor();
  await card.locator('.allow').click();
  await card.getByText('Not sent: “yes”').waitFor();
  await screenshot(page, 'bus-down');

  // The page is back on the bus before the broker is.
  wire.cut();
  await server.start();
  await page.locator('#warning').waitFor({ state: 'hidden' });
  await card.getByText('Its broker on ci-7 is out of reach').waitFor();
  wire.mend();
  await card.locator('.reach').waitFor({ state: 'hidden' });
  expect([await page.evaluate(() => (window as any).ended), rig.answers(asked)]).toEqual([null, []]);
  const next = await rig.raise(bash('make next'));
  await card.getByRole('button', { name: 'Try again' }).click();
  await card.getByText('Allowed once in the inbox').waitFor();

  const second = card.last();
  await second.getByText('make next').waitFor();
  ui.child.kill();
  await once(ui.child, 'exit');
  await second.getByText('This page is not connected').waitFor();
  await second.locator('.reject').click();
  await second.getByText('Not sent: “no”').waitFor();
  await screenshot(page, 'ui-down');
  expect([rig.answers(asked), rig.answers(next)]).toEqual([['yes'], []]);
  expect(await second.innerText()).not.toContain('may still take effect');
});

it('INBOX-49 says in the page, in pending and over MCP that a broker with other approvers was left out', async () => {
  const { url } = await startServer();
  const { box, run, broker } = fleet(url);
  await broker({ approver: newKey().approver });
  const why = 'eft out 1 broker that does not have this key as an --approver';
  const page = await openTab((await box.ui('--bus', url)).address);
  await page.getByText(why).waitFor();
  await screenshot(page, 'left-out');
  const [listed, tool] = await Promise.all([run('pending'), box.tool('list_pending', {}, '--bus', url)]);
  expect([listed.stderr, tool.structuredContent.warning]).toEqual([`acp-broker: l${why}\n`, `l${why}`]);
  expect([await page.locator('main').innerText(), listed.stdout].join()).not.toContain('Nothing is waiting');
});

it('INBOX-32 tells an MCP client that nothing was sent while the bus is down', async () => {
  const server = await startServer();
  const { box } = fleet(server.url);
  const { child, output } = box.start('mcp', '--bus', server.url, '--key', box.file);
  const call = async (id: number) => {
    const params = { name: 'resolve_request', arguments: { id: 'abc-0123456789abcdef', optionId: 'yes' } };
    child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method: 'tools/call', params })}\n`);
    return JSON.parse(await until('the result', () => output.stdout.split('\n')[id])).result.structuredContent.result;
  };
  expect(await call(0)).toBe('not_found');
  await server.stop();
  expect(await call(1)).toBe('not_sent');
});
