import { resolve } from 'node:path';
import type { Ruling } from '../authorize/request.js';
import { createDryRun } from '../broker/dry-run.js';
import { UsageError } from '../common/errors.js';
import { isFolder } from '../common/is-folder.js';
import { printable } from '../common/printable.js';
import { BROKER_FLAGS, loadConfigFromFlags } from '../config/broker-flags.js';
import { describeFlags, parseFlags } from '../config/flags.js';
import type { Action } from '../policy/action.js';
import { parseExample } from '../policy/rules/example.js';

const FLAGS = {
  cwd: { value: 'DIR', help: "The session's folder (default: the current one)" },
  json: { help: 'Print the decision as JSON' },
  ...BROKER_FLAGS,
} as const;

const USAGE = "acp-broker check [options] 'Bash(git status && rm x)'";
const HELP = `Usage: ${USAGE}

Shows what the broker would decide with these options, and why. It runs nothing.
A request is written like a rule: Bash(COMMAND), Read(PATH), Grep(PATH), Edit(PATH),
WebFetch(URL), mcp__SERVER__TOOL or a tool's name. The exit code is 0 for any verdict.

Options:
${describeFlags(FLAGS)}
`;

const ASKS_REMOTE =
  /^(?:git (?:-C \S+ )?pu(?:sh|ll)|gh (?:pr (?:edit|comment|ready)|api .*(?:comments|mutation|PATCH)))\b/s;
const SUPPOSED =
  "A session would ask the remote. This goes by the last fetch, and takes a pull request for the branch's own.";

export async function run(argv: readonly string[]): Promise<number> {
  const { values, positionals, rest = [] } = parseFlags(argv, FLAGS);
  if (values.help) {
    process.stdout.write(HELP);
    return 0;
  }
  const [request, ...extra] = [...positionals, ...rest];
  if (request === undefined || extra.length > 0) throw new UsageError(`check takes one request, in quotes: ${USAGE}`);
  const action = readRequest(request);
  const cwd = resolve(values.cwd ?? '.');
  if (!isFolder(cwd)) throw new UsageError(`--cwd takes a folder; got "${values.cwd}"`);

  const dryRun = await createDryRun(await loadConfigFromFlags(values, process.env));
  const session = await dryRun.openSession(cwd);
  session.recordedBranch = '';
  const decision = await dryRun.rule(action, session);
  process.stdout.write(values.json ? `${JSON.stringify(withoutInternals(decision))}\n` : describe(decision));
  return 0;
}

function readRequest(request: string): Action {
  try {
    return parseExample(request);
  } catch (error) {
    throw error instanceof UsageError ? new UsageError(`cannot read the request ${request}: ${error.message}`) : error;
  }
}

/** A part's parsed command is for the features, and is no part of the output's format. */
function withoutInternals({ parts, ...decision }: Ruling): Ruling {
  const shown = parts?.map(({ text, verdict, cause, code, reason, rule, classes }) => ({
    text,
    verdict,
    cause,
    code,
    reason,
    rule,
    classes,
  }));
  return { ...decision, parts: shown };
}

function describe({ parts = [], offer = [], ...decision }: Ruling): string {
  const lines = [
    `${decision.verdict}: ${explanation(decision)}`,
    ...parts.flatMap((part) => [`  ${part.verdict.padEnd(5)}  ${part.text}`, `         ${explanation(part)}`]),
    ...(decision.why ? [`A prompt would say: ${decision.why}`] : []),
    ...(offer.length > 0 ? [`A prompt would offer to remember: ${offer.join(', ')}`] : []),
    ...(decision.verdict !== 'deny' && parts.some(({ text }) => ASKS_REMOTE.test(text)) ? [SUPPOSED] : []),
  ];
  return lines.map((line) => `${printable(line)}\n`).join('');
}

function explanation({ reason, rule }: Omit<Ruling, 'parts'>): string {
  if (rule === undefined) return reason;
  return `${reason} (${reason.includes(rule.text) ? '' : `${rule.text}, `}${rule.file}:${rule.line})`;
}
