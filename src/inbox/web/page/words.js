import { element } from './dom.js';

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

/** @param {string} clause */
export function sentence(clause) {
  return `${clause.charAt(0).toUpperCase()}${clause.slice(1)}.`;
}
