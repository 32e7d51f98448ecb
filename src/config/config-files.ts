// Reads a config file with all that it extends.
import { existsSync, realpathSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { UsageError } from '../common/errors.js';
import { isObject } from '../common/json.js';
import { nearest } from '../common/nearest.js';
import type { WrittenRule } from '../policy/policy.js';
import type { BrokerOptions } from './config.js';
import { readServer } from './inject.js';
import { explained, parsePolicy, readRules } from './policy-file.js';
import { Source } from './policy-file-source.js';
import { readRulesText } from './policy-file-text.js';
import { AUTO, presetRules, PRESETS } from './presets/index.js';
import { configSchema, pathFrom } from './schema.js';
import type { Stamps } from './stamps.js';
import { topOf, validate } from './validate.js';

/** Gathers the options and rules of several files. Rules add up. Of two values for an option, the later one wins. */
export class ConfigFiles {
  options: BrokerOptions = {};
  readonly rules: WrittenRule[] = [];
  hasAuto: boolean = false;
  /** Every file that was read, and those that they name for the broker's own use. */
  readonly ownFiles: Set<string> = new Set();
  /** For each option, the `file:line` that set it. */
  readonly origins: Map<string, string> = new Map();
  readonly #stamps: Stamps;
  readonly #added: Set<string> = new Set();

  constructor(stamps: Stamps) {
    this.#stamps = stamps;
  }

  addConfig(file: string): void {
    this.#addConfig(resolve(file), this.#read(file), []);
  }

  addPolicy(file: string): void {
    this.rules.push(...parsePolicy(this.#read(file), resolve(file)));
  }

  /** `chain` holds the real paths of the files that led to this one. */
  #addConfig(file: string, text: string, chain: readonly string[]): void {
    const source = new Source(text, file);
    const schema = configSchema(dirname(file), (named) => this.ownFiles.add(named));
    // A key with nothing after it, as when its items are commented out, is not set.
    const written = Object.entries(topOf(source)).filter(
      ([key, value]) => value !== null || !Object.hasOwn(schema.shape, key),
    );
    const content = validate(source, schema, Object.fromEntries(written));
    const {
      version: _v,
      $schema: _s,
      allow,
      ask,
      deny,
      extends: bases = [],
      policy,
      deadline,
      inject,
      ...rest
    } = content;

    for (const [index, base] of bases.entries()) this.#addBase(source, index, base, [...chain, realPathOf(file)]);
    if (policy !== undefined) {
      const policyText = explained(source, ['policy'], 'policy', () => this.#read(policy));
      this.rules.push(...parsePolicy(policyText, policy));
    }
    this.rules.push(...readRules(source, { allow, ask, deny }));
    const servers = inject?.map((server, index) =>
      typeof server === 'string' ? explained(source, ['inject', index], 'inject', () => readServer(server)) : server,
    );
    this.options = overlay(this.options, { ...rest, inject: servers, deadlineMs: deadline });
    for (const [key] of written) this.origins.set(key, `${file}:${source.lineOf([key])}`);
  }

  #addBase(source: Source, index: number, name: string, chain: readonly string[]): void {
    if (name.replace(/^preset:/, '') === AUTO) return void (this.hasAuto = true);
    const preset = PRESETS.get(name.replace(/^preset:/, ''));
    if (preset !== undefined) {
      if (this.#isFirstTime(preset.name)) this.rules.push(...presetRules(preset));
      this.options = overlay(this.options, preset.settings ?? {});
      return;
    }
    const path = ['extends', index];
    const file = pathFrom(dirname(source.file), name);
    const text = explained(source, path, 'extends', () => {
      if (!/[./]/.test(name) && !existsSync(file)) throw unknownPreset(name);
      return this.#read(file);
    });
    if (chain.includes(realPathOf(file))) throw source.fault(path, `extends goes in a circle: ${name} leads back here`);
    if (this.#isFirstTime(file)) this.#addConfig(file, text, chain);
  }

  #isFirstTime(name: string): boolean {
    return this.#added.size < this.#added.add(name).size;
  }

  #read(file: string): string {
    this.#stamps.note(resolve(file));
    this.ownFiles.add(resolve(file));
    return readRulesText(file);
  }
}

/** `over` wins wherever it has a value. Maps, such as `sandbox`, are joined key by key. */
export function overlay(under: BrokerOptions, over: BrokerOptions): BrokerOptions {
  const joined: Record<string, unknown> = { ...under };
  for (const [key, value] of Object.entries(over)) {
    const earlier = joined[key];
    if (value !== undefined) joined[key] = isObject(earlier) && isObject(value) ? { ...earlier, ...value } : value;
  }
  return joined;
}

function realPathOf(file: string): string {
  try {
    return realpathSync(file);
  } catch {
    return file;
  }
}

function unknownPreset(name: string): UsageError {
  const names = [...PRESETS.keys(), AUTO];
  const near = nearest(name.replace(/^preset:/, ''), names);
  const advice = near ? `did you mean "${near}"?` : `the presets are ${names.join(', ')}`;
  return new UsageError(`there is no preset or file "${name}"; ${advice}`);
}
