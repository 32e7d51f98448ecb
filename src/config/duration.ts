import { UsageError } from '../common/errors.js';

export const DURATION = /^(\d+(?:\.\d+)?)(ms|s|m|h|d)$/;
export const A_DURATION = 'a duration such as 500ms, 30s or 10m';
const MILLISECONDS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export function readDuration(option: string, text: string): number {
  const [, amount, unit = ''] = DURATION.exec(text) ?? [];
  const scale = MILLISECONDS[unit];
  if (scale === undefined) throw new UsageError(`${option} takes ${A_DURATION}; got "${text}"`);
  return Math.ceil(Number(amount) * scale);
}
