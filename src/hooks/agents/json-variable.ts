import { UsageError } from '../../common/errors.js';
import { isObject, type JsonObject, tryParse } from '../../common/json.js';
import type { Environment } from './agent-hook.js';

/** The settings that the user or the host has put in a variable, which the hook is to be added to. */
export function jsonVariable(env: Environment, name: string): JsonObject {
  const settings = tryParse(env[name]?.trim() || '{}');
  if (isObject(settings)) return settings;
  throw new UsageError(
    `${name} is not a JSON object, so the hook cannot be added to it: mend it, name another agent with --dialect, or pass --enforce off`,
  );
}
