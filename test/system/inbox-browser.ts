import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { inbox } from '../inbox/support.js';
import { bash } from '../support/frames.js';
import { until } from '../support/wait.js';

const OFFLINE = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];
/** The browser's own address bar is a web page, which costs more than ours. This list replaces Playwright's. */
const UNUSED = `WebUIOmniboxPopup WebUIOmniboxAimPopup WebUIOmniboxFullPopup WebUIReloadButton InitialWebUI
  PreloadTopChromeWebUI SpareRendererForSitePerProcess AimEnabled LensOverlay PaintHolding MediaRouter
  NetworkTimeServiceQuerying OptimizationHints PreconnectToSearch AvoidUnnecessaryBeforeUnloadCheckSync
  DestroyProfileOnBrowserClose HttpsUpgrades`.split(/\s+/);

/** One browser for the tests of a file. */
export function useChromium() {
  let browser;
  beforeAll(async () => void (browser = await launchChromium()));
  afterAll(() => browser.close());
  return {
    openTab: (address: string, options?: BrowserContextOptions) => openTab(browser, address, options),
    openInbox: (options = {}, context = {}) => openInbox(browser, options, context),
  };
}

/** With SCREENSHOTS set to a folder, saves what the page shows. */
export async function screenshot(page: Page, name: string, fullPage = false) {
  const { SCREENSHOTS } = process.env;
  if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, `${name}.png`), fullPage, animations: 'disabled' });
}

function launchChromium() {
  const candidates = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, 'chromium'));
  const executablePath = process.env.CHROMIUM ?? candidates.find((path) => existsSync(path));
  if (!executablePath) throw new Error('These tests need "chromium" on PATH, or its path in CHROMIUM');
  return chromium.launch({ executablePath, args: [...OFFLINE, `--disable-features=${UNUSED}`] });
}

/** A tab in a profile of its own. An error in the page's script fails the test. */
async function openTab(browser, address: string, options: BrowserContextOptions = {}): Promise<Page> {
  const context = await browser.newContext({ viewport: { width: 1200, height: 900 }, ...options });
  context.setDefaultTimeout(30_000);
  const errors: Error[] = [];
  onTestFinished(async () => {
    await context.close();
    if (errors[0]) throw errors[0];
  });
  const page = await context.newPage();
  page.on('pageerror', (error) => errors.push(error));
  await page.goto(address);
  return page;
}

/** An empty page, with one broker behind it. */
async function openInbox(browser, { cwd = '/work/shop', ...options }: Record<string, any>, context: object) {
  const box = inbox();
  const rig = await box.broker(options, { cwd });
  const ui = await box.ui();
  const page = await openTab(browser, ui.address, context);
  await page.getByText('Nothing is waiting').waitFor();
  const card = (text: string) => page.locator('.card', { hasText: text });
  const ready = (text: string) => card(text).locator('.reject:enabled').first().waitFor();
  /** Raises a command, and waits until its card takes an answer. */
  const raise = async (command: string, extra = {}) => {
    const asked = await rig.raise(bash(command), extra);
    await ready(command);
    return asked;
  };
  const answered = async (asked: unknown) => {
    await until('the answer', () => rig.answers(asked).length);
    return rig.answers(asked);
  };
  return { box, rig, ui, page, card, ready, raise, answered };
}
