// For `doctor`: whether the running agent starts the hook, in a session of an empty folder.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { AgentView } from '../acp/connected-agent.js';
import { toMessage } from '../acp/wire/message.js';
import { messageOf } from '../common/errors.js';
import { objectAt } from '../common/json.js';
import { within } from '../common/within.js';
import type { AgentHook, AskAgent } from './agents/agent-hook.js';
import { hookCommand } from './channel/command.js';
import { receiveOn } from './channel/listener.js';
import { processPort } from './channel/port.js';

const OPENING_MS = 15_000;
const NOT_STARTED =
  "the agent opened a session without running the hook. Look for what turns hooks or plugins off in its settings, its environment or its administrator's policy, or use a release that was tried";

/** Without an `obstacle` or a reason why it is `untried`, the hook is in force. */
export interface HookTrial {
  readonly obstacle?: string;
  readonly untried?: string;
}

export async function tryHook(hook: AgentHook, agent: AgentView, ask: AskAgent): Promise<HookTrial> {
  if (hook.reportsBefore !== 'opening')
    return { untried: 'this agent starts it only in a turn, where the broker checks it' };
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'acp-broker-check-')));
  let hasReported = false;
  const stop = await receiveOn(processPort(), () => void (hasReported = true));
  try {
    const request = { params: { cwd, mcpServers: [] } };
    const setup = { command: hookCommand(processPort(), ''), cwd, agent, speaksAfterCalls: false, allows: () => false };
    const text = hook.editSession?.(toMessage(JSON.stringify(request), request), setup);
    const opening = ask('session/new', text === undefined ? request.params : objectAt(JSON.parse(text), 'params'));
    const failure = (await within(OPENING_MS, opening))
      ? await opening.then(() => undefined, messageOf)
      : `the agent opened no session within ${OPENING_MS / 1000} seconds`;
    if (hasReported) return {};
    return failure === undefined ? { obstacle: NOT_STARTED } : { untried: failure };
  } catch (error) {
    return { obstacle: messageOf(error) };
  } finally {
    stop();
    rmSync(cwd, { recursive: true, force: true });
  }
}
