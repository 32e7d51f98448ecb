import { at, tryParse } from '../../common/json.js';

const CONTROL_SEQUENCE = String.raw`\x1b\[[0-?]*[ -/]*[@-~]`;
const WINDOW_TITLE = String.raw`\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)`;
// Inside one of these, tmux doubles each escape.
const DEVICE_STRING = String.raw`\x1b[PX^_k][^\x1b]*(?:\x1b\x1b[^\x1b]*)*\x1b\\`;
const SHORT_ESCAPE = String.raw`\x1b(?![[\]PX^_k])[ -/]*[0-~]`;
const CODE = new RegExp(
  `${CONTROL_SEQUENCE}|${WINDOW_TITLE}|${DEVICE_STRING}|${SHORT_ESCAPE}|[\\x07\\x08\\x0e\\x0f\\r\\t ]`,
  'y',
);
const MAX_CODE_BYTES = 256 * 1024;

/**
 * Splits a line into the terminal codes, such as a window title or a colour, that were written just before a frame, and
 * that frame. Any other text before it, or anything after it, makes the line a log message that only quotes a frame.
 */
export function splitTerminalCodes(line: Buffer): { codes: Buffer; frame: Buffer } | undefined {
  const head = line.toString('latin1', 0, MAX_CODE_BYTES);
  let end = (CODE.lastIndex = 0);
  while (CODE.test(head)) end = CODE.lastIndex;
  if (end === 0) return undefined;
  const frame = line.subarray(end);
  const messages = [tryParse(frame.toString().trim())].flat();
  const isFrame = messages.length > 0 && messages.every((message) => at(message, 'jsonrpc') === '2.0');
  return isFrame ? { codes: line.subarray(0, end), frame } : undefined;
}
