// A broker in the test's own process keeps its checkpoints in the state folder, which must not be the developer's.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, vi } from 'vitest';

const state = realpathSync(mkdtempSync(join(tmpdir(), 'acpb-state-')));
process.env.XDG_STATE_HOME = state;
afterAll(() => rmSync(state, { recursive: true, force: true, maxRetries: 3 }));

// The next file runs in the same process.
afterAll(() => void vi.useRealTimers().restoreAllMocks().unstubAllEnvs());
