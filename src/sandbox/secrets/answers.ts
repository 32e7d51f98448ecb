import { relative } from 'node:path';
import type { Job } from '../layout/job.js';
import { ruleToOpen } from '../layout/path-rules.js';
import type { Ending } from '../run/command.js';
import { listed, type Person } from '../watch/questions.js';
import { ChangesFiles } from './changes.js';
import type { Withheld } from './needs.js';

const MAX_NAMED = 5;

/** Thrown before a command starts, which is then planned again. */
export class NeedsFiles extends Error {
  constructor(readonly files: readonly string[]) {
    super('the command needs files that are hidden');
  }
}

/** Asks a session's person whether its commands may read a hidden file, once, and tells the model what they may not. */
export class FileAnswers {
  /** As rules. Both kinds of answer hold for the session. */
  readonly opened: string[] = [];
  readonly refused: string[] = [];
  /** When a command first got a secret. */
  openSince: number | undefined;
  readonly #answered: Set<string> = new Set();
  readonly #told: Set<string> = new Set();
  /** The last command that failed at a hidden file. */
  #failed: { readonly text: string; readonly files: readonly string[] } | undefined;
  #asking: Promise<unknown> = Promise.resolve();

  constructor(private readonly person: Person) {}

  /** A command is about to get a secret. The disk's clock is coarser than this one. */
  opening(): void {
    this.openSince ??= Date.now() - 100;
  }

  /** Throws `ChangesFiles` or `NeedsFiles` if there is something to ask first. */
  check({ command }: Job, { needed, changed, openable, hasOpened }: Withheld): void {
    if (changed.length > 0) throw new ChangesFiles(changed);
    if (hasOpened) this.opening();
    const failedAt = this.#failed?.text === command ? this.#failed.files.filter((file) => openable.includes(file)) : [];
    const files = [...new Set([...needed, ...failedAt])].filter((file) => !this.#answered.has(file));
    if (files.length > 0) throw new NeedsFiles(files);
  }

  /** One question at a time, so that commands which start together ask once. */
  ask(files: readonly string[], workspace: string, signal: AbortSignal): Promise<void> {
    const asked = this.#asking.then(async () => {
      const rest = files.filter((file) => !this.#answered.has(file));
      if (rest.length === 0) return;
      const rules = rest.map((file) => ruleToOpen(file, workspace));
      const title = `Let commands in the sandbox read ${listed(rest, workspace)}? Secrets are masked in what they print`;
      const verdict = await this.person.opens(title, rest, rules, signal);
      if (verdict === 'cancelled') throw new Error('the command was cancelled before it started');
      for (const file of rest) this.#answered.add(file);
      if (verdict === 'allow') this.opened.push(...rules);
      else this.refused.push(...rest);
    });
    this.#asking = asked.catch(() => {});
    return asked;
  }

  /** Adds what the model has to know. What is the same as before is repeated only where it may have changed a result. */
  withNotes({ command, workspace, changeable }: Job, withheld: Withheld, ending: Ending): Ending {
    const [failed, blocked] = [ending.code !== 0, ending.blocked];
    const { openable, settings, ofHooks, blanks, isCopy, projects } = withheld;
    const named = (files: readonly string[]): string =>
      listed(files.slice(0, MAX_NAMED), workspace) +
      (files.length > MAX_NAMED ? ` and ${files.length - MAX_NAMED} more` : '');
    const words = new Set(blocked.flatMap((each) => each.split(/^reading |, |: | and \d+ more/)));
    const files = failed ? openable.filter((file) => words.has(file) && !this.refused.includes(file)) : [];
    if (files.length > 0) this.#failed = { text: command, files };

    const isSpelled = (file: string): boolean => command.includes(relative(workspace, file));
    const meant = [...withheld.named, ...changeable].some(isSpelled)
      ? withheld.named.filter(isSpelled)
      : withheld.named;
    const unread = meant.filter((file) => !words.has(file) && !settings.includes(file));
    const isRefused = settings.some((file) => this.refused.includes(file));
    const notes: [files: readonly string[], isDue: boolean, text: string][] = [
      [
        settings,
        failed || isRefused,
        `The sandbox withheld ${named(settings)}: nothing that is set there reached this command.`,
      ],
      [unread, true, `The sandbox keeps commands from reading ${named(unread)}.`],
      [ofHooks, true, `git's hooks name ${named(ofHooks)}, which the sandbox hides, so they may have skipped a check.`],
      [blanks, failed || isCopy, `The sandbox hides ${named(blanks)}, which this command read as empty, if at all.`],
      [
        projects,
        true,
        `This command found other projects empty: ${named(projects)}. To read one, name it in a command.`,
      ],
      [files, true, `To ask the user to let commands read ${named(files)}, run the same command again.`],
    ];
    const due = notes.filter(([about, isDue, text]) => about.length > 0 && (isDue || !this.#told.has(text)));
    for (const [, , text] of due) this.#told.add(text);
    return { ...ending, notes: [...ending.notes, ...due.map(([, , text]) => text)] };
  }
}
