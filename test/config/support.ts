import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { embed } from '../support/embedded.js';
import { tempDir, writeFiles } from '../support/temp.js';
import { until } from '../support/wait.js';

/** Keeps remembered rules in a folder of the test's own, and gives the variable that says so. */
export function isolateState() {
  const env = { XDG_STATE_HOME: tempDir() };
  vi.stubEnv('XDG_STATE_HOME', env.XDG_STATE_HOME);
  onTestFinished(() => void vi.unstubAllEnvs());
  return env;
}

/** A broker in this process. With `text`, it has that as its config file. */
export async function brokerWith(text: string | undefined, files: Record<string, string> = {}, options = {}) {
  const dir = tempDir({ ...files, 'c.yaml': text ?? '' });
  const rig = await embed({ config: text === undefined ? undefined : join(dir, 'c.yaml'), enforce: 'off', ...options });

  /** Asks, and waits until the request is answered or shown to the host. */
  async function request(session: string, call: object, extra: object = {}) {
    const id = await rig.ask(session, call, extra);
    const promptOf = () => rig.prompts().find((frame) => frame.id === id);
    await until('a decision', () => rig.answers(id)[0] ?? promptOf());
    return { id, verdict: rig.answers(id)[0] ?? 'pending', options: promptOf()?.params.options };
  }
  return {
    rig,
    dir,
    request,
    open: async (cwd: string, servers: object[] = []) => (await rig.open(servers, { cwd })).id,
    verdict: async (session: string, call: object) => (await request(session, call)).verdict,
    rewrite: (content: string, name = 'c.yaml') => writeFiles(dir, { [name]: content }),
    warnings: () => rig.logs.filter(({ level }) => level === 'warn').map((line) => JSON.stringify(line)),
  };
}
