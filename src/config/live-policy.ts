// The policy in force for each session, from the config, the policy file and the session's repository.
import { dirname, isAbsolute, join } from 'node:path';
import { BoundedMap } from '../common/bounded-map.js';
import type { Log } from '../common/log.js';
import type { Policy, WrittenRule } from '../policy/policy.js';
import type { Scope } from '../policy/scope.js';
import { REPOSITORY_FILE } from '../policy/repository-file.js';
import { checkpointStoreFolder } from './checkpoints.js';
import type { Config } from './config.js';
import { LiveConfig } from './live-config.js';
import { projectRecordsFolder, rememberedRulesFolder } from './remembered-location.js';
import { loadReader, RepositoryRules } from './repository-rules.js';

type Place = Pick<Scope, 'cwd' | 'additionalDirectories' | 'addedFolders'>;

/** The real path of a folder, and of the checkout that it lies in, if any. */
export type Locate = (folder: string) => { readonly real: string; readonly checkout: string | undefined };

interface SessionPolicy {
  repositories: readonly RepositoryRules[];
  /** The added folders that `repositories` covers. */
  addedFolders: Place['addedFolders'];
  /** The least that the files have approved since the session opened. */
  strictest?: Policy;
  /** What `policy` was made from. */
  inputs: readonly unknown[];
  policy: Policy;
  lookedAt: number;
}

/** With no file named, a decision costs less than a look at the disk, so the repository is not looked at for each. */
const PLAIN_RELAY_LOOK_MS = 200;
const MAX_REPOSITORY_FILES = 1024;

export class LivePolicy {
  readonly #config: LiveConfig;
  readonly #log: Log;
  readonly #locate: Locate;
  readonly #sessions: WeakMap<Place, SessionPolicy> = new WeakMap();
  readonly #policies: WeakMap<Config, Policy> = new WeakMap();
  /** Shared by sessions, so that a file's last good rules outlast the session that read them. */
  readonly #repositories: BoundedMap<string, RepositoryRules> = new BoundedMap(MAX_REPOSITORY_FILES);

  constructor(config: Config, log: Log, locate: Locate) {
    this.#config = new LiveConfig(config, log);
    this.#log = log;
    this.#locate = locate;
  }

  /** Fixes what a new session may be allowed. It gives a promise only while the parsers have to be loaded. */
  open(session: Place): Promise<void> | undefined {
    this.#config.adopt();
    const repositories = this.#repositoriesOf(session);
    // With a config the parsers are loaded anyway, and a repository's file that appears later can be read at once.
    const needsReader = this.#config.inForce.files !== undefined || repositories.some(({ exists }) => exists);
    const loading = needsReader ? loadReader() : undefined;
    const start = (): void => void this.#start(session, repositories);
    return loading ? loading.then(start) : void start();
  }

  /** Gives the same object until something changes. */
  policyFor(session: Place | undefined): Policy {
    if (session === undefined) return this.#usersPolicy();
    const state = this.#sessions.get(session) ?? this.#start(session, this.#repositoriesOf(session));
    if (state.addedFolders !== session.addedFolders) {
      state.addedFolders = session.addedFolders;
      state.repositories = [...new Set([...state.repositories, ...this.#repositoriesOf(session)])];
      return this.#update(state);
    }
    const { files, allowReads } = this.#config.inForce;
    if (!files && !allowReads && performance.now() - state.lookedAt < PLAIN_RELAY_LOOK_MS) return state.policy;
    return this.#update(state);
  }

  #start(session: Place, repositories: readonly RepositoryRules[]): SessionPolicy {
    const state = {
      repositories,
      addedFolders: session.addedFolders,
      inputs: [],
      policy: this.#usersPolicy(),
      lookedAt: 0,
    };
    this.#sessions.set(session, state);
    this.#update(state);
    return state;
  }

  #update(state: SessionPolicy): Policy {
    state.lookedAt = performance.now();
    const users = this.#usersPolicy();
    const teams = state.repositories.map((each) => each.current());
    const inputs = [users, ...teams];
    if (inputs.every((input, index) => input === state.inputs[index])) return state.policy;

    const isKnown = (_: unknown, index: number): boolean => state.repositories[index]!.isKnown;
    const now = withRules(users, teams.filter(isKnown).flat());
    state.inputs = inputs;
    state.strictest = state.strictest ? stricterOf(state.strictest, now) : now;
    // What stands in for a broken file ends when the file is mended, so it is not kept for the whole session.
    const standIns = teams.filter((rules, index) => !isKnown(rules, index));
    const notices = [...this.#config.notices, ...state.repositories.flatMap(({ notice }) => notice ?? [])];
    const policy = withRules(state.strictest, standIns.flat());
    return (state.policy = notices.length === 0 ? policy : { ...policy, notices });
  }

  #usersPolicy(): Policy {
    const config = this.#config.latest();
    const policy = this.#policies.get(config) ?? policyOf(config);
    this.#policies.set(config, policy);
    return policy;
  }

  /** One for each folder from a root of the session up to the top of its checkout. */
  #repositoriesOf({ cwd, additionalDirectories, addedFolders = [] }: Place): RepositoryRules[] {
    const roots = [cwd, ...additionalDirectories, ...addedFolders].filter((root) => isAbsolute(root)).map(this.#locate);
    const folders = new Set<string>();
    for (const { real, checkout = real } of roots) {
      for (let folder = real; folder.length > checkout.length; folder = dirname(folder)) folders.add(folder);
      folders.add(checkout);
    }
    // A file that the user named is a config, whatever it is called.
    const named = this.#config.latest().files?.ownFiles ?? [];
    return [...folders]
      .map((folder) => join(folder, REPOSITORY_FILE))
      .filter((file) => !named.includes(file))
      .map((file) => this.#follow(file, roots[0]!.real));
  }

  #follow(file: string, cwd: string): RepositoryRules {
    const key = `${file}\0${cwd}`;
    const rules = this.#repositories.get(key) ?? new RepositoryRules(file, cwd, this.#log);
    this.#repositories.set(key, rules);
    return rules;
  }
}

function policyOf(config: Config): Policy {
  const { files, audit, approveAll, allowReads, fileCommands, scratchFiles, remember } = config;
  const walls = config.config !== undefined || config.confine !== false;
  const ownFiles = [
    ...(files?.ownFiles ?? []),
    ...(audit === undefined ? [] : [audit]),
    rememberedRulesFolder(),
    projectRecordsFolder(),
    checkpointStoreFolder(),
  ];
  const { read = [], caches = [], write } = config.sandbox ?? {};
  const sandboxPaths = { read: [...read, ...caches], write };
  const switches = { approveAll, allowReads, fileCommands, scratchFiles, remember, autoPresets: files?.hasAuto };
  return {
    rules: (files?.rules ?? []).map(asWritten),
    settings: { ...switches, walls, ownFiles, sandboxPaths },
  };
}

/** A parsed rule holds functions, which cannot be sent to another thread. */
function asWritten({ text, verdict, file, line, reason, routineOnly }: WrittenRule): WrittenRule {
  return { text, verdict, file, line, reason, routineOnly };
}

function withRules(policy: Policy, more: readonly WrittenRule[]): Policy {
  return more.length === 0 ? policy : { ...policy, rules: [...policy.rules, ...more.map(asWritten)] };
}

/** A running session gets every change that approves less, and none that approves more. */
function stricterOf(before: Policy, now: Policy): Policy {
  const keyOf = ({ verdict, text, file, routineOnly = false }: WrittenRule): string =>
    `${verdict} ${routineOnly} ${file} ${text}`;
  const [keysBefore, keysNow] = [new Set(before.rules.map(keyOf)), new Set(now.rules.map(keyOf))];
  const both = (key: Exclude<keyof Policy['settings'], 'ownFiles'>): boolean =>
    before.settings[key] === true && now.settings[key] === true;
  return {
    rules: [
      ...now.rules.filter((rule) => rule.verdict !== 'allow' || keysBefore.has(keyOf(rule))),
      ...before.rules.filter((rule) => rule.verdict !== 'allow' && !keysNow.has(keyOf(rule))),
    ],
    settings: {
      approveAll: both('approveAll'),
      allowReads: both('allowReads'),
      fileCommands: both('fileCommands'),
      scratchFiles: both('scratchFiles'),
      remember: both('remember'),
      autoPresets: both('autoPresets'),
      sandboxPaths: before.settings.sandboxPaths,
      walls: before.settings.walls || now.settings.walls,
      ownFiles: [...new Set([...before.settings.ownFiles, ...now.settings.ownFiles])],
    },
  };
}
