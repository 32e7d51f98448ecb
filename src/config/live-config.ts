import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../common/errors.js';
import type { Log } from '../common/log.js';
import type { Config } from './config.js';
import { Stamps } from './stamps.js';

/** The options that are read anew for each session. The others decide how the agent or a feature is started. */
const PER_SESSION = [
  'allowReads',
  'approveAll',
  'approveMcpSkills',
  'fileCommands',
  'scratchFiles',
  'remember',
  'trust',
  'inject',
  'unattended',
  'deadlineMs',
  'sandbox',
  'checkpoints',
] as const satisfies readonly (keyof Config)[];

/** Follows the config and policy files. They are looked at when asked for, so there is no watcher that could miss. */
export class LiveConfig {
  /** What the rest of the broker reads. `adopt` brings it up to date. */
  readonly inForce: Config;
  /** What the person in each session must hear: how the files differ from what is in force. */
  notices: readonly string[] = [];
  readonly #log: Log;
  #lastGood: Config;
  #stamps: Stamps | undefined;

  constructor(config: Config, log: Log) {
    this.inForce = config;
    this.#log = log;
    this.#lastGood = { ...config };
    this.#stamps = config.files?.stamps;
  }

  /** What the files say, or last said without a fault. The same object until one of them changes. */
  latest(): Config {
    if (!this.#stamps?.haveChanged) return this.#lastGood;
    const files = this.#lastGood.files!;
    this.#stamps = new Stamps();
    try {
      this.#lastGood = files.reread(this.#stamps);
      this.#report(this.#lastGood);
    } catch (error) {
      this.#log.warn({ cause: messageOf(error) }, 'the config is broken: the last good one stays in force');
      this.notices = [`the config is broken, so its last good version stays in force. ${messageOf(error)}`];
      // It may extend a file that does not exist yet, which the agent must not be the one to write.
      const ownFiles = [...new Set([...files.ownFiles, ...this.#stamps.files])];
      this.#lastGood = { ...this.#lastGood, files: { ...files, ownFiles } };
    }
    return this.#lastGood;
  }

  /** Takes on the latest options, as a session opens. */
  adopt(): void {
    const latest = this.latest();
    Object.assign(this.inForce, Object.fromEntries(PER_SESSION.map((key) => [key, latest[key]])));
  }

  #report(latest: Config): void {
    this.#log.info({}, 'the config changed: restrictions apply at once, and the rest from the next session');
    const keys = Object.keys({ ...this.inForce, ...latest }) as (keyof Config)[];
    const waiting = keys
      .filter((key) => !['files', 'approvers', ...PER_SESSION].includes(key))
      .filter((key) => !isDeepStrictEqual(this.inForce[key], latest[key]));
    if (waiting.length > 0) this.#log.warn({ options: waiting.join(', ') }, 'these options change only at a restart');
    this.notices = waiting.map((key) => {
      const meanwhile =
        key === 'confine' ? `Until then it stays \`${this.inForce.confine}\`` : 'Until then its earlier value holds';
      return `the config's \`${key}\` has changed, which applies only once the host restarts the agent. ${meanwhile}.`;
    });
  }
}
