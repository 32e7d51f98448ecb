import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import type { Session } from '../../acp/session.js';
import type { Approval } from '../../authorize/outcome.js';
import { messageOf } from '../../common/errors.js';
import type { JsonObject } from '../../common/json.js';
import type { FeatureContext } from '../../feature.js';
import type { OwnTool } from '../../gate/index.js';
import type { Action, Effect } from '../../policy/action.js';
import type { Sandboxes } from '../sandboxes.js';
import { readCall, resultOf, RUN_SHELL } from './definition.js';
import { runToEnd } from './run.js';

/** One session's `run_shell`. */
export class RunShell implements OwnTool {
  readonly definition: OwnTool['definition'] = RUN_SHELL;
  readonly allowReads: boolean = true;

  constructor(
    private readonly context: FeatureContext,
    private readonly sandboxes: Sandboxes,
    private readonly session: Session,
  ) {}

  effect(args: JsonObject): Effect {
    const { command, cwd } = readCall(args, this.session.cwd);
    return { kind: 'shell', command, cwd, ...(this.context.config.confine && { confinement: 'full' }) };
  }

  async run(args: JsonObject, signal: AbortSignal, approval: Approval): Promise<CallToolResult> {
    const { context, sandboxes, session } = this;
    try {
      const call = readCall(args, session.cwd);
      const action: Action = {
        kind: 'shell',
        command: call.command,
        cwd: call.cwd,
        nameSource: 'gate',
        origin: { kind: 'unknown' },
      };
      const writes = !(await context.authorizer.provesRead(action, session));
      const restrictions = sandboxes.restrictionsFor(session, approval);
      const { folders, reads, newWorktrees } = approval.ruling;
      const changes = approval.ruling.changes?.paths;
      const terms = { writes, restrictions, readOnly: approval.readOnly, folders, reads, newWorktrees, changes };
      return resultOf(await runToEnd(sandboxes.of(session), call, terms, signal), call);
    } catch (error) {
      return { content: [{ type: 'text', text: `The sandbox failed: ${messageOf(error)}` }], isError: true };
    }
  }
}
