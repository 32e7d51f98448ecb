import { isBackgroundJob } from '../job-control.js';

const CHECK_MS = 1000;

/** How a person gets another address from a running `ui`. */
export class NewAddresses {
  readonly #timer: NodeJS.Timeout | undefined;
  #hasKeyboard = false;

  constructor(print: () => void) {
    // An agent can send a signal too. It cannot read a terminal's screen, but it could read a file or a pipe.
    if (process.stdout.isTTY) process.on('SIGUSR2', print);
    if (!process.stdin.isTTY) return;
    process.stdin.pause().on('data', print);
    process.stdin.on('error', () => {});
    process.on('SIGCONT', () => this.#followJob());
    this.#timer = setInterval(() => this.#hasKeyboard || this.#followJob(), CHECK_MS);
    this.#followJob();
  }

  /** What works right now. */
  advice(): string {
    if (this.#hasKeyboard) return 'For a new address, press Enter where acp-broker ui runs.';
    if (process.stdout.isTTY)
      return `For a new address, run "kill -USR2 ${process.pid}": acp-broker ui then prints one.`;
    return 'For a new address, start acp-broker ui again.';
  }

  close(): void {
    clearInterval(this.#timer);
    if (process.stdin.isTTY) process.stdin.destroy();
  }

  /** A background job that reads its terminal is stopped, so it reads only while it is in the foreground. */
  #followJob(): void {
    this.#hasKeyboard = !isBackgroundJob();
    if (this.#hasKeyboard) process.stdin.resume();
    else process.stdin.pause();
  }
}
