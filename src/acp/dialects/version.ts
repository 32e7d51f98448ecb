/** An agent that gives no version counts as the oldest. */
export function isAtLeast(version: string | undefined, least: string): boolean {
  return (version ?? '').localeCompare(least, 'en', { numeric: true }) >= 0;
}
