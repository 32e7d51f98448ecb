import { createRequire } from 'node:module';
import { Ajv2020 } from 'ajv/dist/2020.js';

const require = createRequire(import.meta.url);
const schemas = new Map();

function schemaOf(protocol: number) {
  if (!schemas.has(protocol)) {
    const { $defs } = require(`@agentclientprotocol/sdk/schema/v${protocol}/schema.unstable.json`);
    // Checking the SDK's schema itself, and optimising its code, would double what each test file pays to compile it.
    const quick = { meta: false, validateSchema: false, code: { optimize: false } };
    const ajv = new Ajv2020({ strict: false, validateFormats: false, inlineRefs: false, ...quick });
    schemas.set(protocol, { $defs, ajv: ajv.addSchema({ $defs }, 'acp') });
  }
  return schemas.get(protocol);
}

/** What the SDK's JSON Schema finds wrong with a frame. `method` is its own, or that of the request that it answers. */
export function schemaErrors(protocol: number, frame, method: string | undefined): string[] {
  if (Array.isArray(frame)) return [];
  const { $defs, ajv } = schemaOf(protocol);
  const isResponse = frame.method === undefined;
  const fits = (name: string) => $defs[name]['x-method'] === method && name.endsWith('Response') === isResponse;
  const name = frame.error ? 'Error' : method && Object.keys($defs).find(fits);
  if (frame.jsonrpc !== '2.0') return ['it is not JSON-RPC 2.0'];
  // The protocol leaves methods that start with an underscore to each agent.
  if (!name && method?.startsWith('_')) return [];
  if (!name) return [`the schema has no definition for ${method}`];
  const validate = ajv.getSchema(`acp#/$defs/${name}`);
  const valid = validate(frame.error ?? (isResponse ? frame.result : frame.params));
  return valid ? [] : [`${name}: ${ajv.errorsText(validate.errors)}`];
}
