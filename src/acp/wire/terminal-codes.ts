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

/** A colour that is set back after the frame. A bell there would end a title, so that does not count. */
const CLOSING_COLOURS = /(?:\x1b\[[\d;]*m)+(?=\r?\n?$)/;
const MAX_CLOSING_BYTES = 64;

/**
 * Splits a line into terminal codes, such as a window title or a colour, and the frame that they were written around.
 * Any other text before or after it makes the line a log message that only quotes a frame.
 */
export function splitTerminalCodes(line: Buffer): { codes: Buffer; frame: Buffer } | undefined {
  const head = line.toString('latin1', 0, MAX_CODE_BYTES);
  let start = (CODE.lastIndex = 0);
  while (CODE.test(head)) start = CODE.lastIndex;
  const tailStart = Math.max(start, line.length - MAX_CLOSING_BYTES);
  const closing = CLOSING_COLOURS.exec(line.toString('latin1', tailStart));
  if (start === 0 && closing === null) return undefined;

  const end = closing ? tailStart + closing.index : line.length;
  const closingEnd = end + (closing?.[0].length ?? 0);
  const frame = Buffer.concat([line.subarray(start, end), line.subarray(closingEnd)]);
  const messages = [tryParse(frame.toString().trim())].flat();
  const isFrame = messages.length > 0 && messages.every((message) => at(message, 'jsonrpc') === '2.0');
  return isFrame
    ? { codes: Buffer.concat([line.subarray(0, start), line.subarray(end, closingEnd)]), frame }
    : undefined;
}
