// With SCREENSHOTS set to a folder, this also saves what it sees. docs/images/inbox.png is its light.png.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { inbox } from '../inbox/support.js';
import { bash, CODEX, named } from '../support/frames.js';
import { launchChromium, openTab } from './inbox-browser.js';

let browser;
beforeAll(async () => void (browser = await launchChromium()));
afterAll(() => browser.close());

const options = [
  { optionId: 'yes', name: 'Allow', kind: 'allow_once' },
  { optionId: 'always', name: 'Always allow', kind: 'allow_always' },
  { optionId: 'no', name: 'Reject', kind: 'reject_once' },
];
const path = '/home/dev/billing/src/retry.ts';
const retry = (wait: string) => `for (const attempt of attempts) {\n  await sleep(${wait});\n}\n`;
const [oldText, newText] = [retry('1000'), retry('250 * 2 ** attempt')];

async function busyInbox() {
  const box = inbox();
  const shop = await box.broker({ deadlineMs: 600_000 }, { cwd: '/home/dev/storefront', agentName: CODEX });
  const billing = await box.broker({}, { cwd: '/home/dev/billing' });
  await billing.answer(await billing.raise(bash('npm test')), 'yes');
  await shop.answer(await shop.raise(bash('git push --force origin main')), 'no');
  await billing.raise(named('mcp__github__create_issue'));
  billing.broker.resolve(billing.broker.pending()[0].id, 'yes');
  await shop.raise(bash('npm run build && DEPLOY_TOKEN=4f9c2e71b8a0 npm run deploy -- --env staging'), { options });
  await sleep(2);
  const edit = { name: 'Edit', kind: 'edit', title: 'Back off between retries', rawInput: { file_path: path } };
  await billing.raise({ ...edit, content: [{ type: 'diff', path, oldText, newText }] }, { options });
  await sleep(2);
  await billing.raise(bash('cat notes\u202Etxt.sh'), { options });
  return box.ui();
}

it.each([
  ['light', { colorScheme: 'light', viewport: { width: 1120, height: 830 } }, 'rgb(244, 245, 247)'],
  ['dark', { colorScheme: 'dark', viewport: { width: 1120, height: 780 } }, 'rgb(16, 18, 22)'],
  ['phone', { viewport: { width: 320, height: 740 }, isMobile: true, hasTouch: true }, 'rgb(244, 245, 247)'],
] as const)('INBOX-33 fits the window and follows its theme: %s', async (name, window, background) => {
  const page = await openTab(browser, (await busyInbox()).address, window);
  await page.locator('.card:nth-child(3) .allow:enabled').waitFor();
  const { SCREENSHOTS } = process.env;
  if (SCREENSHOTS) {
    await page.screenshot({
      path: join(SCREENSHOTS, `${name}.png`),
      fullPage: name === 'phone',
      animations: 'disabled',
    });
  }
  const colour = () => page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
  expect(await colour()).toBe(background);
  await page.locator('.reject').first().click();
  await page.locator('#clear').waitFor();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(window.viewport.width);

  await page.locator('#theme').click();
  await page.reload();
  await page.locator('.card').first().waitFor();
  expect(await colour()).not.toBe(background);
});
