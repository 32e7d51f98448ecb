// A tool that is no file tool can still be handed files, and several of those upload them.
import { homedir } from 'node:os';
import type { Reading } from '../../acp/dialects/effects.js';
import { isObject, type JsonObject } from '../../common/json.js';

/** `file_paths`, `local_path`, `scriptPath`, `referenced_image_paths`, `attachments`, `out_dir`. */
const PATH_KEY = /(?:path|file|filename|dir|directory|folder|attachment)s?$/i;
const OUTPUT_KEY = /^(?:out|dest|save|target)/i;
/** An agent puts the content of `@file` into a prompt that it is given. */
const PROMPT_KEY = /^(?:prompt|args|message)$/;
const MENTION = /(?<![\w`])@(?:"([^"]+)"|([^\s`,#]*[^\s`,#.:;)]))/g;
const MAX_DEPTH = 6;

/** The reads and writes that a tool's input suggests. Rules and walls hold for them, and they approve nothing. */
export function namedFiles(input: JsonObject): Reading[] {
  const found = { read: new Set<string>(), edit: new Set<string>() };
  const add = (kind: keyof typeof found, path: string): void => {
    if (path.trim() !== '') found[kind].add(path.trim().replace(/^~(?=\/|$)/, homedir));
  };
  const visit = (value: unknown, key: string, depth: number): void => {
    if (typeof value === 'string') {
      if (PATH_KEY.test(key)) add(OUTPUT_KEY.test(key) ? 'edit' : 'read', value);
      else if (PROMPT_KEY.test(key))
        for (const [, quoted, bare] of value.matchAll(MENTION)) add('read', quoted ?? bare!);
    } else if (depth < MAX_DEPTH && (Array.isArray(value) || isObject(value))) {
      const keepsKey = Array.isArray(value) || PATH_KEY.test(key);
      for (const [inner, each] of Object.entries(value)) visit(each, keepsKey ? key : inner, depth + 1);
    }
  };
  visit(input, '', 0);
  return (['read', 'edit'] as const).flatMap((kind) => (found[kind].size > 0 ? { kind, paths: [...found[kind]] } : []));
}
