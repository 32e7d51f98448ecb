import type { Readable } from 'node:stream';
import { tryParse } from '../../common/json.js';

/** The JSON in which bubblewrap describes the sandbox. `nsenter` keeps the stream open after it. */
export function readReport(stream: Readable): Promise<unknown> {
  let text = '';
  return new Promise((resolve) => {
    stream.on('error', () => {}).on('close', () => resolve(undefined));
    stream.on('data', (chunk) => (text += chunk).includes('}') && resolve(tryParse(text)));
  });
}
