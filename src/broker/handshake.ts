import { readAgentProfile } from '../acp/agent-profile.js';
import { errorFrame, INTERNAL_ERROR, type RequestId } from '../acp/wire/message.js';
import type { Routing } from '../acp/wire/routing.js';
import { messageOf, UsageError } from '../common/errors.js';
import { at } from '../common/json.js';
import { examinesCalls } from '../policy/policy.js';
import { type AgentLocation, START_INSIDE, whyDiskIsForeign } from '../process/foreign-disk.js';
import type { BrokerParts } from './parts.js';

/** Follows `initialize`, from which the broker learns who the agent is and which protocol it speaks. */
export class Handshake {
  /** Set from the host's request until the agent's answer. */
  pending: Promise<void> | undefined;
  /** The agent speaks a version that the broker does not know, so every frame only crosses. */
  isRelayOnly: boolean = false;
  readonly #parts: BrokerParts;
  readonly #location: AgentLocation;
  #resolve: (() => void) | undefined;

  constructor(parts: BrokerParts, location: AgentLocation) {
    this.#parts = parts;
    this.#location = location;
  }

  begin(id: RequestId, params: unknown): void {
    this.#parts.agent.hostCapabilities = at(params, 'clientCapabilities') ?? at(params, 'capabilities');
    this.pending = new Promise((resolve) => (this.#resolve = resolve));
    this.#parts.agentResponses.expect(id, '', (response) => {
      this.stopWaiting();
      try {
        if ('result' in response.value) this.#meetAgent(response.value.result);
        return undefined;
      } catch (error) {
        return refusal(id, error, this.#parts.fail);
      }
    });
  }

  stopWaiting(): void {
    this.#resolve?.();
    this.pending = this.#resolve = undefined;
  }

  #meetAgent(result: unknown): void {
    const { agent, authorizer, config, features, log } = this.#parts;
    const policy = authorizer.policyFor(undefined);
    const profile = readAgentProfile(result);
    this.isRelayOnly = profile === undefined;
    if (profile === undefined) {
      const version = at(result, 'protocolVersion');
      const unknown = `the agent speaks ACP version ${typeof version === 'number' ? version : '(none given)'}, and the broker knows only 1 and 2`;
      if (policy.rules.some(({ verdict }) => verdict === 'deny')) {
        throw new UsageError(`${unknown}: it cannot enforce the policy's deny rules, so it stops`);
      }
      if (config.enforce === 'all' || config.confine === true) {
        throw new UsageError(
          `${unknown}: ${config.confine === true ? '--confine' : '--enforce all'} cannot hold, so it stops`,
        );
      }
      return log.warn({}, `${unknown}: it only relays, and injects, approves and denies nothing`);
    }
    // Rules may also come later, from an edit of the config or from a session's repository.
    const mayGetRules = config.config !== undefined || config.approveAll;
    const needsDisk = examinesCalls(policy) || mayGetRules || config.sandboxShell || config.confine;
    agent.initialized(profile, needsDisk ? whyDiskIsForeign(this.#location) : undefined);
    if (agent.foreignDisk !== undefined) {
      log.warn({ cause: agent.foreignDisk }, `nothing that depends on the agent's disk is approved. ${START_INSIDE}`);
    }
    for (const feature of features) feature.agentMet?.();
  }
}

function refusal(id: RequestId, error: unknown, fail: BrokerParts['fail']): Routing {
  return { text: errorFrame(id, INTERNAL_ERROR, messageOf(error)), after: () => fail(error) };
}
