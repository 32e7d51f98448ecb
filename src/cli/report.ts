import { createReadStream } from 'node:fs';
import { readLines, summarize, type Report } from '../authorize/audit/report.js';
import { messageOf, UsageError } from '../common/errors.js';
import { printable } from '../common/printable.js';
import { describeFlags, HELP_FLAG, parseFlags } from '../config/flags.js';

const FLAGS = { json: { help: 'Print the whole report as JSON' }, ...HELP_FLAG } as const;
const USAGE = 'acp-broker report [--json] AUDIT_FILE';
const HELP = `Usage: ${USAGE}

Shows how many prompts the broker saved, and which tools still ask most.

Options:
${describeFlags(FLAGS)}
`;
const ROWS = 10;

export async function run(argv: readonly string[]): Promise<number> {
  const { values, positionals, rest = [] } = parseFlags(argv, FLAGS);
  if (values.help) {
    process.stdout.write(HELP);
    return 0;
  }
  const [file, ...extra] = [...positionals, ...rest];
  if (file === undefined || extra.length > 0) throw new UsageError(`usage: ${USAGE}`);

  const report = await summarize(readLines(createReadStream(file, 'utf8'))).catch((error) => {
    throw new UsageError(`cannot read ${file}: ${messageOf(error)}`);
  });
  if (report.requests === 0 && report.skippedLines > 0) {
    throw new UsageError(
      `${file} is not an audit log that this version can read: expected the JSON lines that --audit writes`,
    );
  }
  process.stdout.write(values.json ? `${JSON.stringify(report)}\n` : describe(report));
  return 0;
}

function describe({ requests, saved, approved, denied, asked, savedBy, asking, skippedLines }: Report): string {
  const share = requests === 0 ? 0 : Math.round((100 * saved) / requests);
  const lines = [
    `Prompts saved: ${saved} of ${requests} (${share}%); ${approved} approved, ${denied} denied, ${asked} asked`,
    ...section(
      'Saved by',
      savedBy.map(({ by, count }) => [count, by]),
    ),
    ...section(
      'Still asking',
      asking.map((each) => [each.asked, `${each.tool} (${each.approved} approved, ${each.rejected} rejected)`]),
    ),
    ...(skippedLines > 0 ? ['', `Lines skipped as unreadable: ${skippedLines}`] : []),
  ];
  return lines.map((line) => `${printable(line)}\n`).join('');
}

function section(title: string, rows: readonly (readonly [number, string])[]): string[] {
  if (rows.length === 0) return [];
  const shown = rows.slice(0, ROWS).map(([count, text]) => `${String(count).padStart(7)}  ${text}`);
  return ['', title, ...shown, ...(rows.length > ROWS ? [`         and ${rows.length - ROWS} more (see --json)`] : [])];
}
