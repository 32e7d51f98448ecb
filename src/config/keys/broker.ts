import * as z from 'zod';
import { LOG_LEVELS } from '../../common/log.js';
import { DIALECT_CHOICES, ENFORCE_CHOICES } from '../config.js';
import type { ValueTypes } from './values.js';

const SERVER = 'NAME=URL, or a map with "name" and "url"';

const text = z.string().min(1);
const oneOrMore = z.union([text, z.array(text)]).transform((value) => [value].flat());
const server = z.union(
  [z.string(), z.strictObject({ name: text, url: text, headers: z.record(z.string(), z.string()).optional() })],
  `expected ${SERVER}`,
);

/** The options that have a flag, by their camel-case names, and the policy's own settings. */
// oxlint-disable-next-line typescript/explicit-function-return-type -- the options take their type from the keys
export const brokerKeys = ({ path, ownFile, duration }: ValueTypes) => ({
  extends: oneOrMore.describe(
    'Presets, "auto" for those that fit each project, and other config files. The strictest rule wins across them.',
  ),
  policy: path.describe('A policy file whose rules are added.'),
  allowReads: z.boolean().describe("Approve file reads and provably read-only commands inside the session's roots."),
  fileCommands: z.boolean().describe('Let Edit rules cover commands such as mkdir, cp and rm.'),
  scratchFiles: z.boolean().describe("Approve reads and edits of temporary files and the agent's plan files."),
  remember: z.boolean().describe('Offer to remember an answer as a rule, for the session or the project.'),
  approveAll: z.boolean().describe('Approve every tool request once, unless a deny or ask rule applies.'),
  enforce: z.enum(ENFORCE_CHOICES).describe('What holds for calls that the agent does not ask about.'),
  confine: z.literal([true, false, 'auto']).describe("Run the agent's shell commands in a sandbox, with no prompt."),
  sandboxShell: z.boolean().describe('Give the agent a run_shell tool that runs in a sandbox.'),
  trust: oneOrMore.describe('Approve the tools of these loopback servers, which the host injects.'),
  inject: z.array(server).describe(`MCP servers to add to every session, with their tools approved: ${SERVER}.`),
  injectHeader: oneOrMore.describe('NAME=HEADER:VAR sends that server HEADER, with the value of the variable VAR.'),
  gate: oneOrMore.describe("MCP servers to put behind the broker's gate."),
  skills: z.boolean().describe('Offer local skills as commands, and the skills of gated servers.'),
  approveMcpSkills: z.boolean().describe('Let the model load the skills of gated servers without asking.'),
  unattended: z.boolean().describe('Never ask the host: reject what would wait, unless there is an approver.'),
  approver: oneOrMore.describe('The public keys whose signed answers are taken from the inbox.'),
  bus: text.describe('The URL of a NATS server that carries the inbox.'),
  deadline: duration.describe('Reject what nobody has answered after this long, such as 30s or 10m.'),
  audit: ownFile.describe('A file that gets a JSON line for each decision and each answer.'),
  dialect: z.enum(DIALECT_CHOICES).describe('How the agent names its tools.'),
  logLevel: z.enum(LOG_LEVELS).describe('What goes to stderr.'),
});
