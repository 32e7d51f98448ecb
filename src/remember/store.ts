// Remembered rules on disk: a folder for each project, and in it a file for each rule, named by its hash.
// No file is ever changed, so brokers need no lock to add rules at once, and a kill cannot damage another rule.
import { createHash, randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, messageOf } from '../common/errors.js';
import { at, stringAt } from '../common/json.js';
import { rememberedRulesFolder } from '../config/remembered-location.js';
import { parseMatcher } from '../policy/rules/rule.js';

export interface StoredRule {
  readonly project: string;
  readonly rule: string;
  /** When it was remembered, in ISO 8601. */
  readonly added: string;
  readonly file: string;
}

export type OnUnreadable = (file: string, cause: string) => void;

const VERSION = 1;
const RULE_FILE = /^[0-9a-f]{32}\.json$/;

const hashOf = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 32);

export class RuleStore {
  readonly #folder: string;
  readonly #onUnreadable: OnUnreadable;
  /** By folder: the rules, and the names of the files that they were read from. */
  readonly #read: Map<string, { readonly names: string; readonly rules: readonly StoredRule[] }> = new Map();

  constructor(onUnreadable: OnUnreadable, folder: string = rememberedRulesFolder()) {
    this.#folder = folder;
    this.#onUnreadable = onUnreadable;
  }

  /** Oldest first. It is the same list until a rule is added or forgotten, by any process. */
  rulesOf(project: string): readonly StoredRule[] {
    return this.#rulesIn(this.#folderOf(project));
  }

  all(): StoredRule[] {
    return this.#namesIn(this.#folder).flatMap((name) => this.#rulesIn(join(this.#folder, name)));
  }

  /** The rule is on the disk when this returns. */
  add(project: string, rule: string): void {
    const folder = this.#folderOf(project);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const draft = join(folder, `${randomUUID()}.draft`);
    const record = { version: VERSION, project, rule, added: new Date().toISOString() };
    try {
      writeFileSync(draft, `${JSON.stringify(record)}\n`, { mode: 0o600, flush: true });
      renameSync(draft, this.#fileOf(project, rule));
    } finally {
      rmSync(draft, { force: true });
    }
    this.#read.delete(folder);
  }

  forget({ file }: StoredRule): void {
    rmSync(file, { force: true });
  }

  #folderOf(project: string): string {
    return join(this.#folder, hashOf(project));
  }

  #fileOf(project: string, rule: string): string {
    return join(this.#folderOf(project), `${hashOf(rule)}.json`);
  }

  #rulesIn(folder: string): readonly StoredRule[] {
    const names = this.#namesIn(folder).filter((name) => RULE_FILE.test(name));
    const known = this.#read.get(folder);
    if (known?.names === names.join()) return known.rules;
    const rules = names
      .flatMap((name) => this.#readRule(join(folder, name)) ?? [])
      .sort((a, b) => a.added.localeCompare(b.added));
    this.#read.set(folder, { names: names.join(), rules });
    return rules;
  }

  #namesIn(folder: string): string[] {
    try {
      // Every decision looks, and most projects have no rules. An error takes longer to make than the look.
      return statSync(folder, { throwIfNoEntry: false }) ? readdirSync(folder) : [];
    } catch (error) {
      if (!['ENOENT', 'ENOTDIR'].includes(codeOf(error) ?? '')) this.#onUnreadable(folder, messageOf(error));
      return [];
    }
  }

  #readRule(file: string): StoredRule | undefined {
    try {
      const record: unknown = JSON.parse(readFileSync(file, 'utf8'));
      const [project = '', rule = '', added = ''] = ['project', 'rule', 'added'].map((key) => stringAt(record, key));
      if (at(record, 'version') === VERSION && this.#fileOf(project, rule) === file) {
        parseMatcher(rule, 'allow');
        return { project, rule, added, file };
      }
    } catch (error) {
      // Another process has just forgotten it.
      if (codeOf(error) === 'ENOENT') return undefined;
    }
    this.#onUnreadable(file, 'it is not a rule that this version wrote');
    return undefined;
  }
}
