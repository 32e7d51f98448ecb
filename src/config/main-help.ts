import { FLAG_GROUPS } from './broker-flags.js';
import { columns, describeFlags, type FlagTable } from './flags.js';

/** The text of `acp-broker --help`. `more` are the main command's own flags. */
export function mainHelp(
  usage: string,
  commands: Readonly<Record<string, { summary: string }>>,
  more: FlagTable,
): string {
  const groups = { ...FLAG_GROUPS, 'Other options': { ...FLAG_GROUPS['Other options'], ...more } };
  return `Usage: acp-broker init FILE
       ${usage}
       acp-broker <command> [options]

Runs an ACP agent, approves what it can prove, and leaves the rest to a person.
Start with init: it writes a config that fits your project, and prints the line for your host.
With no option, nothing is approved.

Commands (each has its own --help):
${columns(Object.entries(commands).map(([name, { summary }]) => [name, summary]))}
${Object.entries(groups)
  .map(([heading, flags]) => `\n${heading}:\n${describeFlags(flags)}\n`)
  .join('')}`;
}
