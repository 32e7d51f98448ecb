import { LOG_LEVELS } from '../common/log.js';
import { type BrokerOptions, type Config, DIALECT_CHOICES } from './config.js';
import { readDuration } from './duration.js';
import { CONFIG_FLAG, type FlagTable, type FlagValues, HELP_FLAG } from './flags.js';
import { type Environment, readServer } from './inject.js';
import { loadConfig } from './load.js';

const APPROVAL_FLAGS = {
  ...CONFIG_FLAG,
  policy: { value: 'FILE', help: 'Apply the allow, ask and deny rules of this YAML or JSON file' },
  'allow-reads': { help: "Approve file reads and provably read-only commands inside the session's roots" },
  'approve-all': { help: 'Approve every tool request once; plans, mode switches and questions still wait' },
  enforce: { value: 'WHAT', help: 'For calls that the agent does not ask about: restrictions (default), all or off' },
} as const satisfies FlagTable;

const SANDBOX_FLAGS = {
  confine: { help: "Run the agent's own shell commands in a sandbox, with no prompt" },
  'sandbox-shell': { help: 'Give the agent a run_shell tool that runs in a sandbox' },
} as const satisfies FlagTable;

const SERVER_FLAGS = {
  trust: { value: 'NAME', repeatable: true, help: 'Approve the tools of the loopback server that the host injects' },
  inject: { value: 'NAME=URL', repeatable: true, help: 'Add this MCP server to every session, and approve its tools' },
  'inject-header': {
    value: 'NAME=HEADER:VAR',
    repeatable: true,
    help: 'Send that server HEADER, with the value of the environment variable VAR',
  },
  gate: { value: 'NAME', repeatable: true, help: "Put this MCP server behind the broker's gate" },
  skills: { help: 'Offer local skills as commands, and the skills of gated servers' },
  'approve-mcp-skills': { help: 'Let the model load the skills of gated servers without asking' },
} as const satisfies FlagTable;

const ANSWER_FLAGS = {
  unattended: { help: 'Never ask the host: reject what would wait, unless --approver is set' },
  approver: { value: 'PUBLIC_KEY', repeatable: true, help: 'Take answers signed with this key from the inbox' },
  bus: { value: 'URL', help: 'Carry the inbox over this NATS server too' },
  deadline: { value: 'DURATION', help: 'Reject what nobody has answered after this long (500ms, 30s, 10m)' },
} as const satisfies FlagTable;

const OTHER_FLAGS = {
  audit: { value: 'FILE', help: 'Append a JSON line for each decision and each answer' },
  dialect: { value: 'NAME', help: `How the agent names its tools: ${DIALECT_CHOICES.join(', ')}` },
  'log-level': { value: 'LEVEL', help: `What goes to stderr: ${LOG_LEVELS.join(', ')} (default: info)` },
  ...HELP_FLAG,
} as const satisfies FlagTable;

/** By their headings in `--help`. */
export const FLAG_GROUPS = {
  'What is approved': APPROVAL_FLAGS,
  'The sandbox': SANDBOX_FLAGS,
  'MCP servers and skills': SERVER_FLAGS,
  'Who answers': ANSWER_FLAGS,
  'Other options': OTHER_FLAGS,
} as const;

export const BROKER_FLAGS = { ...APPROVAL_FLAGS, ...SANDBOX_FLAGS, ...SERVER_FLAGS, ...ANSWER_FLAGS, ...OTHER_FLAGS };
export type BrokerFlags = FlagValues<typeof BROKER_FLAGS>;

/** The flags, laid over the files that they name. */
export function loadConfigFromFlags(flags: BrokerFlags, env: Environment): Promise<Config> {
  return loadConfig(optionsFromFlags(flags), env);
}

/** `resolveConfig` checks the choices that are only cast here. */
function optionsFromFlags(flags: BrokerFlags): BrokerOptions {
  return {
    config: flags.config,
    policy: flags.policy,
    allowReads: flags['allow-reads'],
    approveAll: flags['approve-all'],
    enforce: flags.enforce as BrokerOptions['enforce'],
    confine: flags.confine,
    sandboxShell: flags['sandbox-shell'],
    trust: flags.trust,
    inject: flags.inject?.map(readServer),
    injectHeader: flags['inject-header'],
    gate: flags.gate,
    skills: flags.skills,
    approveMcpSkills: flags['approve-mcp-skills'],
    unattended: flags.unattended,
    approver: flags.approver,
    bus: flags.bus,
    deadlineMs: flags.deadline === undefined ? undefined : readDuration('--deadline', flags.deadline),
    audit: flags.audit,
    dialect: flags.dialect as BrokerOptions['dialect'],
    logLevel: flags['log-level'] as BrokerOptions['logLevel'],
  };
}
