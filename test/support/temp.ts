import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

/** A fresh folder holding `files`, removed when the test ends. */
export function tempDir(files: Record<string, string | Buffer> = {}) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'acpb-')));
  onTestFinished(() => removeTree(dir));
  writeFiles(dir, files);
  return dir;
}

export function removeTree(dir: string) {
  try {
    rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
  } catch {
    // Only root gets past a folder that is read-only, or has no permissions as an overlay's work folder does.
    execFileSync('chmod', ['-R', 'u+rwX', dir]);
    rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
  }
}

export function writeFiles(dir: string, files: Record<string, string | Buffer>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), content);
  }
}

/** An environment that shares no home, cache or socket folder with the developer. */
export function isolatedEnv(extra: Record<string, string> = {}) {
  const home = extra.HOME ?? tempDir();
  const { PATH = '', NODE_COMPILE_CACHE } = process.env;
  return {
    PATH,
    ...(NODE_COMPILE_CACHE && { NODE_COMPILE_CACHE }),
    HOME: home,
    ACP_BROKER_DIR: join(home, 'run'),
    ...extra,
  };
}
