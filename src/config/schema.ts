// The config file, described once. The loader checks files against this, and schema/ is generated from it.
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import * as z from 'zod';
import { A_DURATION, DURATION, readDuration } from './duration.js';
import { brokerKeys } from './keys/broker.js';
import { checkpointKeys } from './keys/checkpoints.js';
import { inboxKeys } from './keys/inbox.js';
import { policySchema } from './keys/rules.js';
import { sandboxKeys } from './keys/sandbox.js';
import type { ValueTypes } from './keys/values.js';

/** `~/` is the home, and a relative path starts at `folder`. */
export function pathFrom(folder: string, written: string): string {
  return resolve(folder, written.replace(/^~(?=\/|$)/, homedir));
}

/** The schema for a file in `folder`. `onOwnFile` hears of each file that has to be protected. */
// oxlint-disable-next-line typescript/explicit-function-return-type -- a file's content takes its type from the schema
export function configSchema(folder: string, onOwnFile: (file: string) => void = () => {}) {
  const path = z
    .string()
    .min(1)
    .transform((written) => pathFrom(folder, written));
  const notADuration = ({ path: keys }: { path?: PropertyKey[] }): string =>
    `${String(keys?.at(-1) ?? 'it')} must be ${A_DURATION}`;
  const types: ValueTypes = {
    path,
    ownFile: path.transform((file) => {
      onOwnFile(file);
      return file;
    }),
    duration: z
      .string({ error: notADuration })
      .regex(DURATION, { error: notADuration })
      .transform((text) => readDuration('it', text)),
  };
  return z
    .strictObject({
      ...policySchema.shape,
      ...brokerKeys(types),
      ...sandboxKeys(types),
      ...checkpointKeys(types),
      ...inboxKeys(types),
    })
    .partial()
    .meta({ title: 'acp-broker config', description: 'Options and rules for acp-broker --config.' });
}

export const CONFIG_KEYS: readonly string[] = Object.keys(configSchema('/').shape);

/** The contents of schema/, by file name. */
export function jsonSchemas(): Record<string, unknown> {
  const options = { target: 'draft-7', io: 'input' } as const;
  return {
    'policy.schema.json': z.toJSONSchema(policySchema, options),
    'config.schema.json': z.toJSONSchema(configSchema('/'), options),
  };
}
