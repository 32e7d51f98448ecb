import type { Skill } from '@modelcontextprotocol/client/ext/skills';
import { callKey } from '../../common/call-key.js';

/** What is shown of a server's skill before it is loaded. */
export interface Offer {
  /** The name to load it by. Where a server has several skills of one name, it is the skill's path. */
  readonly name: string;
  readonly uri: string;
  readonly description: string;
  /** Only a person can invoke it. */
  readonly typedOnly: boolean;
}

/** A skill as its server lists it, with the size and digest of every file. */
export interface Manifest extends Offer {
  readonly entry: Skill;
  /** Changes with any file or any field of the frontmatter. */
  readonly fingerprint: string;
  /** Relative to the skill's folder. */
  readonly files: readonly string[];
}

const MAX_FILES = 512;
const MAX_BYTES = 16 * 1024 * 1024;

/** The skills that can be verified and are within the limits, in order. A `dynamic` one lists no digests. */
export function readManifests(entries: readonly Skill[]): Manifest[] {
  const uses = new Map<string, number>();
  for (const { frontmatter } of entries) uses.set(frontmatter.name, (uses.get(frontmatter.name) ?? 0) + 1);
  const manifests = entries.flatMap((entry): Manifest[] => {
    const { frontmatter, resources } = entry;
    if (resources === 'dynamic' || resources.length > MAX_FILES) return [];
    if (resources.reduce((total, { size }) => total + size, 0) > MAX_BYTES) return [];
    const uri = new URL(entry.uri).href;
    const folder = folderOf(uri);
    const digests = resources.map((file) => JSON.stringify([file.uri, file.size, file.digest])).sort();
    return [
      {
        name: uses.get(frontmatter.name) === 1 ? frontmatter.name : folder.replace(/^skill:\/\/|\/$/g, ''),
        uri,
        description: frontmatter.description,
        typedOnly: frontmatter['disable-model-invocation'] === true,
        entry,
        fingerprint: callKey(uri, frontmatter, digests),
        files: resources.map((file) => new URL(file.uri).href.slice(folder.length)).sort(),
      },
    ];
  });
  return manifests.sort((one, other) => compareKeys([one.name, one.uri], [other.name, other.uri]));
}

/** The URI of a skill's folder, with its closing slash. */
export function folderOf(uri: string): string {
  return uri.slice(0, uri.lastIndexOf('/') + 1);
}

/** Orders lists of strings by code unit, so that the order is the same in every locale. */
export function compareKeys(one: readonly string[], other: readonly string[]): number {
  const index = one.findIndex((part, at) => part !== other[at]);
  if (index < 0) return 0;
  return one[index]! < other[index]! ? -1 : 1;
}
