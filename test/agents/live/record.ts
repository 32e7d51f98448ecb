import { mkdirSync, writeFileSync } from 'node:fs';

const NOISE = ['available_commands_update', 'config_option_update', 'usage_update', 'session_info_update'];

/**
 * With RECORD=1, saves a run for `npm test` to replay: the options, each frame of the host and the agent, and the
 * decisions that were made. Lists of commands and models are left out, and the temp folder becomes `/stage`.
 */
export function record(stage, scenario: string, host, options: object) {
  const entries = entriesOf(host).filter(({ from }) => from !== 'hook');
  save(stage, `${stage.name}.${scenario}`, [{ options, decisions: decisionsOf(host) }, ...entries]);
}

/** The same for a run with a hook: each of its requests is saved too, with the reply and the `files` of the stage. */
export function recordHooks(stage, scenario: string, host, files: object) {
  const header = { files, decisions: decisionsOf(host) };
  save(stage, `hooks/${stage.name}.${scenario}`, [header, ...entriesOf(host)]);
}

function decisionsOf(host) {
  return host
    .audit()
    .filter(({ event }) => event === 'decision')
    .map(({ tool, kind, nameSource, outcome }) => ({ tool, kind, nameSource, outcome }));
}

function entriesOf(host) {
  return host.transcript().flatMap(({ from, line, reply }) => {
    const frame = line.startsWith('{') ? JSON.parse(line) : undefined;
    if (!frame || NOISE.includes(frame.params?.update?.sessionUpdate)) return [];
    if (frame.result?.sessionId) {
      const mode = frame.result.modes?.currentModeId;
      frame.result = { sessionId: frame.result.sessionId, modes: mode && { currentModeId: mode, availableModes: [] } };
    }
    if (frame.result?.authMethods) frame.result.authMethods = [];
    return [{ from, frame, reply }];
  });
}

function save(stage, name: string, entries: object[]) {
  if (process.env.RECORD !== '1') return;
  const text = entries.map((entry) => `${JSON.stringify(entry)}\n`).join('');
  const file = new URL(`../recordings/${name}.jsonl`, import.meta.url);
  mkdirSync(new URL('.', file), { recursive: true });
  writeFileSync(file, text.replaceAll(stage.root.slice(1), 'stage'));
}
