import type { AgentView } from '../acp/connected-agent.js';
import { pinnedCommand, TRIED_AGENTS } from '../acp/dialects/releases.js';
import type { Config } from '../config/config.js';
import type { Policy } from '../policy/policy.js';
import { START_INSIDE } from '../process/foreign-disk.js';

/** What these options would approve in front of this agent, and what stands in the way. */
export function diagnose(
  config: Config,
  { rules }: Policy,
  agent: AgentView,
): { approved: string[]; missing: string[] } {
  const approved: string[] = [];
  const { dialect, profile, foreignDisk } = agent;
  const missing = [...dialect.gaps, ...whyUntried(agent)];
  const injected = config.inject.map(({ name }) => name);

  for (const name of new Set([...injected, ...config.trust])) {
    const isGated = config.gate.includes(name);
    if (!isGated && dialect.namesMcpTools === 'never') {
      missing.push(`The tools of ${name} will stay pending without --gate ${name}.`);
      continue;
    }
    const conditions = [
      ...(injected.includes(name) ? [] : ['in each session where the host gives it once, on loopback']),
      ...(isGated || dialect.namesMcpTools === 'always' ? [] : ['if the agent sends their names']),
    ];
    approved.push([`every tool of ${name}, destructive ones included`, ...conditions].join(', '));
  }
  const ruleFiles = new Set(rules.filter(({ verdict }) => verdict === 'allow').map(({ file }) => file));
  const limit = foreignDisk === undefined ? '' : ', as far as no file has to be looked at';
  for (const file of ruleFiles)
    approved.push(`what the allow rules of ${file} cover${limit}, unless an ask or deny rule applies`);
  if (foreignDisk !== undefined)
    missing.push(`The broker cannot check the agent's files, since ${foreignDisk}. ${START_INSIDE}.`);
  if (config.allowReads && foreignDisk === undefined)
    approved.push("file reads and provably read-only commands inside the session's roots");
  if (config.sandboxShell) approved.push('provably read-only commands through run_shell, in the sandbox');
  if (config.confine) approved.push('commands that are certain to run confined');
  if (config.remember) approved.push('what a person chooses to have remembered');
  if (config.approveMcpSkills) approved.push("the model's loads of skills from gated servers");
  if (config.approveAll) approved.push('every other tool request, except plans, mode switches and questions');

  if (approved.length === 0)
    missing.push(
      'No option approves anything: see --trust, --inject, --allow-reads and --policy, or run acp-broker init.',
    );
  if (config.trust.length > 0 && profile.transports.every((transport) => transport === 'stdio')) {
    missing.push('The agent has no HTTP or SSE transport, so a host cannot give it a server that --trust accepts.');
  }
  if (config.unattended && config.approvers.length > 0 && config.deadlineMs === undefined) {
    missing.push('Without --deadline, a request that nobody answers in the inbox waits for ever.');
  }
  return { approved, missing };
}

function whyUntried({ profile: { name, version } }: AgentView): string[] {
  const agent = Object.values(TRIED_AGENTS).find((each) => each.name === name);
  const tried = agent?.releases.map((release) => release.version) ?? [];
  if (agent === undefined || tried.includes(version ?? '')) return [];
  const which = `${agent.title} ${version ?? 'gives no version, so this one'}`;
  return [
    `${which} has not been tried with this broker (tried: ${tried.join(', ')}). To use a tried one, start it as: ${pinnedCommand(agent).join(' ')}`,
  ];
}
