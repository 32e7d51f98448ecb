import type { Entry } from '../../src/inbox/client/replies.js';

/** The arguments of the MCP call that each real agent was recorded making. Gemini treats one named `command` apart. */
export const NESTED_INPUT = {
  command: 'systemctl restart api',
  host: 'db-2.example',
  options: { timeout: 4711, hops: [{ via: 'bastion.example' }], note: 'first line\nsecond line' },
};

const VALUES = ['systemctl restart api', 'db-2.example', '4711', 'bastion.example', 'first line\nsecond line'];

/** The values of that call which a card does not show. */
export function missingFrom({ title, details }: Entry) {
  const shown = [title, ...details!.map(({ text }) => text)].join();
  return VALUES.filter((value) => !shown.includes(value));
}
