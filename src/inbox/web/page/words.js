/** @import { Ending, Option } from './api.js' */
import { element } from './dom.js';

const OUTCOMES = { allow: 'Allowed', deny: 'Rejected', cancelled: 'Cancelled' };
const SCOPES = new Map([
  ['once', 'once'],
  ['always', 'always'],
  ['session', 'for the session'],
  ['project', 'for the project'],
]);
const ANSWERERS = new Map([
  ['inbox', 'in the inbox'],
  ['host', 'in the host'],
  ['embedder', 'by the host'],
  ['deadline', 'at the deadline'],
  ['session-cancel', 'with its turn'],
  ['turn-end', 'as its turn ended'],
  ['session-end', 'as its session ended'],
  ['agent-cancel', 'by the agent'],
  ['unattended', 'with nobody to ask'],
  ['host-error', 'as the host could not ask'],
  ['audit-failure', 'as the audit log failed'],
  ['host-exit', 'as the host ended'],
  ['agent-exit', 'as the agent ended'],
  ['shutdown', 'as the broker ended'],
]);

/** @param {Ending} ending */
export function endingText({ outcome, by, scope = '' }) {
  if (outcome === 'unknown') return 'Lost with its broker';
  // A rejection is for once unless it says otherwise.
  const lasts = outcome === 'deny' && scope === 'once' ? undefined : SCOPES.get(scope);
  return [OUTCOMES[outcome], lasts, ANSWERERS.get(by)].filter(Boolean).join(' ');
}

/** How long an answer with this option holds, as `scopeOf` in protocol.ts has it. @param {Option} option */
export function scopeOf({ optionId, kind }) {
  return /^acp-broker:(session|project)$/.exec(optionId)?.[1] ?? /_(once|always)$/.exec(kind)?.[1];
}

/** A tool without a name is listed by its kind. @param {string} tool */
export function toolText(tool) {
  return tool === 'unknown' || tool === 'other' ? 'Unnamed tool' : tool;
}

/** The last part of a path, or of a package's name. @param {string} path */
export function lastPart(path) {
  return path.split('/').findLast((part) => part !== '') ?? path;
}

/** @param {number} bytes */
export function sizeText(bytes) {
  return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** How long ago a moment was, or how long until it. `tick` keeps it current. @param {string} moment */
export function clock(moment, { until = false } = {}) {
  const time = element('time', until ? 'until' : '');
  time.dateTime = moment;
  time.title = new Date(moment).toLocaleString();
  setTime(time);
  return time;
}

export function tick() {
  for (const time of document.querySelectorAll('time')) setTime(time);
}

/** @param {HTMLTimeElement} time */
function setTime(time) {
  const age = Date.now() - Date.parse(time.dateTime);
  const text = time.className === 'until' ? `${duration(-age)} left` : `${duration(age)} ago`;
  if (time.textContent !== text) time.textContent = text;
}

/** @param {number} ms */
function duration(ms) {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  if (seconds < 60) return `${seconds} s`;
  return seconds < 7200 ? `${Math.floor(seconds / 60)} min` : `${Math.floor(seconds / 3600)} h`;
}
