import { createReadStream } from 'node:fs';
import { readLines, summarize, type Report } from '../authorize/audit/report.js';
import { messageOf, UsageError } from '../common/errors.js';
import { printable } from '../common/printable.js';
import type { FlagValues } from '../config/flags.js';
import type { BusAddress } from '../inbox/bus/address.js';
import { openKeyFile } from '../inbox/keys/key-file.js';
import { readArguments } from './arguments.js';
import { busAddress, INBOX_FLAGS } from './inbox-arguments.js';

const SYNTAX = {
  usage: 'acp-broker report [--json] (AUDIT_FILE | --bus URL [--key FILE])',
  about: 'Shows how many prompts the broker saved, and which tools still ask most.',
  flags: {
    json: { help: 'Print the whole report as JSON' },
    ...INBOX_FLAGS,
    bus: { value: 'URL', help: 'Report on all brokers of this NATS bus, from its audit stream' },
    key: { value: 'FILE', help: "An approver's private key, with which a report on the bus names rules" },
  },
  words: [0, 1],
} as const;
const ROWS = 10;

export async function run(argv: readonly string[]): Promise<number> {
  const given = readArguments(argv, SYNTAX);
  if (given === undefined) return 0;
  const report = await reportOn(given.words[0], given.values);
  process.stdout.write(given.values.json ? `${JSON.stringify(report)}\n` : describe(report));
  return 0;
}

async function reportOn(file: string | undefined, flags: FlagValues<typeof SYNTAX.flags>): Promise<Report> {
  const bus = await busAddress(flags);
  if (bus && file === undefined) return reportOnBus(bus, flags.key);
  if (bus || file === undefined || flags.key !== undefined) throw new UsageError(`usage: ${SYNTAX.usage}`);

  const report = await summarize(readLines(createReadStream(file, 'utf8'))).catch((error) => {
    throw new UsageError(`cannot read ${file}: ${messageOf(error)}`);
  });
  if (report.requests > 0 || report.skippedLines === 0) return report;
  throw new UsageError(
    `${file} is not an audit log that this version can read: expected the JSON lines that --audit writes`,
  );
}

async function reportOnBus(bus: BusAddress, keyFile: string | undefined): Promise<Report> {
  const key = keyFile === undefined ? undefined : await openKeyFile(keyFile);
  const { readAuditLines } = await import('../inbox/bus/audit-reader.js');
  return summarize(readAuditLines(bus, key));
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
