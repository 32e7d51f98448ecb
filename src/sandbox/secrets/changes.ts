import { movedByGit } from '../layout/command-kind.js';
import type { Job } from '../layout/job.js';
import type { Command, Ending } from '../run/command.js';
import { listed, type Person } from '../watch/questions.js';

type Changes = Pick<Job, 'changes' | 'changeable'>;

/** Thrown before a command starts, which is then planned again. */
export class ChangesFiles extends Error {
  constructor(readonly files: readonly string[]) {
    super('the command changes files that are hidden');
  }
}

/** Asks before one command writes, moves or removes a credential. The answer holds for that command alone. */
export class CredentialChanges {
  #terms: Changes;

  /** `seen` are the paths that the policy has seen the command change. */
  constructor(
    private readonly command: Command,
    seen: readonly string[] | undefined,
    private readonly person: Person,
    private readonly workspace: string,
  ) {
    const moved = movedByGit(command.text, command.cwd);
    this.#terms = { changes: command.isInner ? [] : [...(seen ?? []), ...moved], changeable: [] };
  }

  async run(attempt: (terms: Changes) => Promise<Ending>): Promise<Ending> {
    try {
      return await attempt(this.#terms);
    } catch (error) {
      if (!(error instanceof ChangesFiles)) throw error;
      const names = listed(error.files, this.workspace);
      const title = `Let this command read and change ${names}: ${this.command.text}`;
      if (!(await this.person.allows(title, error.files, this.command.signal)))
        throw new Error(`it would change ${names}, and that was not approved`, { cause: error });
      this.#terms = { changes: [], changeable: error.files };
      return attempt(this.#terms);
    }
  }
}
