// With SCREENSHOTS set to a folder, this also saves what it sees. docs/images/inbox.png is its light.png.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { inbox } from '../inbox/support.js';
import { bash, CODEX, named } from '../support/frames.js';
import { screenshot, useChromium } from './inbox-browser.js';

const { openTab } = useChromium();

const options = [
  { optionId: 'yes', name: 'Allow', kind: 'allow_once' },
  { optionId: 'no', name: 'Reject', kind: 'reject_once' },
];
const remembering = [
  ...options,
  { optionId: 'acp-broker:session', name: 'In this session, allow editing src/**', kind: 'allow_always' },
  { optionId: 'acp-broker:project', name: 'In this project, allow editing src/**', kind: 'allow_always' },
];
const path = '/home/dev/billing/src/retry.ts';
const retry = (wait: string) => `for (const attempt of attempts) {\n  await sleep(${wait});\n}\n`;
const [oldText, newText] = [retry('1000'), retry('250 * 2 ** attempt')];

async function busyInbox() {
  const box = inbox();
  const shop = await box.broker(
    { deadlineMs: 600_000, machine: 'runner-7' },
    { cwd: '/home/dev/storefront', agentName: CODEX },
  );
  const billing = await box.broker({ machine: 'laptop' }, { cwd: '/home/dev/billing' });
  const always = { optionId: 'always', name: "Yes, and don't ask again for npm test", kind: 'allow_always' };
  await billing.answer(await billing.raise(bash('npm test'), { options: [...options, always] }), 'always');
  await shop.answer(await shop.raise(bash('git push --force origin main')), 'no');
  await billing.raise(named('mcp__github__create_issue'));
  billing.broker.resolve(billing.broker.pending()[0].id, 'yes');
  await shop.raise(bash('npm run build && DEPLOY_TOKEN=4f9c2e71b8a0 npm run deploy -- --env staging'), { options });
  await sleep(2);
  const edit = { name: 'Edit', kind: 'edit', title: 'Back off between retries', rawInput: { file_path: path } };
  await billing.raise({ ...edit, content: [{ type: 'diff', path, oldText, newText }] }, { options: remembering });
  await sleep(2);
  await billing.raise(bash('cat notes\u202Etxt.sh'), { options });
  return box.ui();
}

/** WCAG's ratio for the faintest text in a card. It runs in the page. */
function lowestContrast(card: Element) {
  const channels = (colour: string) => colour.match(/[\d.]+/g)!.map(Number);
  const linear = (value: number) => (value <= 10 ? value / 3294 : ((value / 255 + 0.055) / 1.055) ** 2.4);
  const light = (rgb: number[]) => 0.2126 * linear(rgb[0]) + 0.7152 * linear(rgb[1]) + 0.0722 * linear(rgb[2]) + 0.05;
  const ratios = [...card.querySelectorAll('*')]
    .filter((each) => each.textContent && each.checkVisibility({ visibilityProperty: true }))
    .map((each) => {
      const styles: CSSStyleDeclaration[] = [];
      for (let up: Element | null = each; up; up = up.parentElement) styles.push(getComputedStyle(up));
      const opacity = styles.reduce((product, style) => product * Number(style.opacity), 1);
      const back = styles.map((style) => channels(style.backgroundColor)).find((colour) => colour[3] !== 0)!;
      const ink = channels(styles[0].color).map((value, index) => value * opacity + back[index] * (1 - opacity));
      return Math.max(light(ink) / light(back), light(back) / light(ink));
    });
  return Math.min(...ratios);
}

it.each([
  ['light', { colorScheme: 'light', viewport: { width: 1120, height: 900 } }, 'rgb(244, 245, 247)'],
  ['dark', { colorScheme: 'dark', viewport: { width: 1120, height: 780 } }, 'rgb(16, 18, 22)'],
  ['phone', { viewport: { width: 320, height: 740 }, isMobile: true, hasTouch: true }, 'rgb(244, 245, 247)'],
] as const)('INBOX-33 fits the window and follows its theme: %s', async (name, window, background) => {
  const page = await openTab((await busyInbox()).address, window);
  await page.locator('.card:nth-child(3) .allow:enabled').waitFor();
  await screenshot(page, name, name === 'phone');
  const colour = () => page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
  expect(await colour()).toBe(background);
  await page.locator('.reject').first().click();
  await page.locator('#clear').waitFor();
  expect(await page.locator('.card[data-outcome]').evaluate(lowestContrast)).toBeGreaterThanOrEqual(4.5);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(window.viewport.width);

  await page.locator('#theme').click();
  await page.reload();
  await page.locator('.card').first().waitFor();
  expect(await colour()).not.toBe(background);
});
