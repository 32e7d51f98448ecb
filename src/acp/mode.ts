import { arrayAt, at, stringAt } from '../common/json.js';

/** The permission mode that a response or a `session/update` reports, if it reports one. */
export function reportedMode(report: unknown): string | undefined {
  const option = arrayAt(report, 'configOptions').find((each) => at(each, 'category') === 'mode');
  return (
    stringAt(report, 'currentModeId') ?? stringAt(report, 'modes', 'currentModeId') ?? stringAt(option, 'currentValue')
  );
}
