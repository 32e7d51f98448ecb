import { type Reading, unknown } from '../../acp/dialects/effects.js';

// Codex trims a line before it looks for a header. A line of content that looks like one can only add a path.
const HEADER = /^[\s\u0085]*\*\*\* (?:Add File|Delete File|Update File|Move to):(.*)$/s;

/** The files that a patch in Codex's format would change. `folder` is put in front of each relative path. */
export function patchEffect(patch: string | undefined, folder: string = ''): Reading {
  const written = (patch ?? '').split('\n').flatMap((line) => HEADER.exec(line)?.[1] ?? []);
  const spellings = written.flatMap((path) => [path.replace(/^ |[\s\u0085]+$/g, ''), path.trim()]);
  const paths = [...new Set(spellings)].map((path) => (path.startsWith('/') ? path : folder + path));
  return paths.length === 0 ? unknown('the patch does not name its files') : { kind: 'edit', paths };
}
