// `--sandbox-shell` and `--confine`: each session gets a sandbox, for `run_shell` and for the agent's own shell.
import { UsageError } from '../common/errors.js';
import type { Config } from '../config/config.js';
import type { Feature, FeatureContext } from '../feature.js';
import type { Gate } from '../gate/index.js';
import { Confinement, NOT_CONFINED } from './confine/confinement.js';
import { RunShell } from './run-shell/tool.js';
import { Sandboxes } from './sandboxes.js';
import { whyNoSandbox } from './start-check.js';

type Start = (context: FeatureContext, gate: Gate | undefined) => Feature | Promise<Feature>;

/** Throws a `UsageError` where an option insists on a sandbox and this machine has none. */
export async function load(config: Config): Promise<Start> {
  const checking = whyNoSandbox();
  if (config.sandboxShell || config.confine === true) {
    const obstacle = await checking;
    if (obstacle === undefined) return start;
    throw new UsageError(`${config.sandboxShell ? '--sandbox-shell' : '--confine'} ${obstacle}`);
  }
  // With `auto` the agent starts either way, so it need not wait for the check.
  return async (context, gate) => {
    const obstacle = await checking;
    return obstacle === undefined ? start(context, gate) : startWithout(context, obstacle);
  };
}

function startWithout({ log, notices }: FeatureContext, obstacle: string): Feature {
  const text = `${NOT_CONFINED}: confine ${obstacle}`;
  log.warn({}, text);
  return { sessionOpened: (session) => notices.tell(session, `${text}.`) };
}

function start(context: FeatureContext, gate: Gate | undefined): Feature {
  const { config } = context;
  const sandboxes = new Sandboxes(context);
  const confinement = config.confine ? new Confinement(context, sandboxes) : undefined;
  if (config.sandboxShell) {
    gate?.extend((session, gated) => gated.addTools([gated.guard(new RunShell(context, sandboxes, session))]));
  }
  return {
    agentMet: () => confinement?.check(),
    prepareSession: (session) => sandboxes.open(session),
    editSession: (session, request) => void confinement?.open(session, request),
    editPrompt: (session) => void confinement?.check(session),
    editAgentFrame: (frame) => confinement?.replacements.restore(frame),
    turnEnded: (session) => sandboxes.turnEnded(session),
    sessionClosed(session): void {
      confinement?.close(session);
      sandboxes.close(session);
    },
    close: () => sandboxes.closeAll(),
  };
}
