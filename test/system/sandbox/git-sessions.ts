// Checkouts and sessions for the tests of one file, which share a broker and its home.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { commandIn, runHook } from '../../hooks/support.js';
import { CLAUDE } from '../../support/frames.js';
import { writeFiles } from '../../support/temp.js';
import { until, within } from '../../support/wait.js';
import { sharedBroker } from './shared-broker.js';
import { HOME_FILES, shellOn } from './support.js';

/** Call at the top of a file. */
export function gitSessions(config: object) {
  const shared = sharedBroker(config, (home) => writeFiles(home, HOME_FILES));
  const git = (cwd: string, ...args: string[]) =>
    execFileSync('git', args, { cwd, env: shared.env, encoding: 'utf8' }).trim();
  let count = 0;

  /** A repository in the home, and two worktrees nested in it: `mine` and `sibling`. The user's git config is reset. */
  function checkouts(tracked: Record<string, string> = {}) {
    const { home, env } = shared;
    const primary = join(home, `code-${++count}/app`);
    writeFiles(home, HOME_FILES);
    writeFiles(primary, { 'README.md': 'tracked\n', '.gitignore': 'trees/\n', ...tracked });
    const script = `git init -q -b main; git add -A; git commit -qm First
      for name in mine sibling; do git worktree add -q trees/$name; done`;
    execFileSync('sh', ['-ec', script], { cwd: primary, env });
    writeFiles(primary, {
      'notes.txt': 'only in the primary\n',
      '.env': 'PRIVATE',
      'trees/sibling/wip.txt': 'PRIVATE',
    });
    return { primary, mine: join(primary, 'trees/mine'), sibling: join(primary, 'trees/sibling'), git };
  }

  async function open(cwd: string) {
    const { rig } = shared;
    const id = `session-${++count}`;
    const opening = await rig.call('session/new', { cwd, mcpServers: [] });
    await opening.respond({ sessionId: id });
    onTestFinished(() => rig.close(id));
    return { rig, id, params: opening.params };
  }

  /** A session in which the test plays Claude: it runs the hook, and then the shell, which starts in `cwd` each time. */
  async function confined(cwd: string) {
    const { rig, id, params } = await open(cwd);
    await rig.prompt(id);
    const prompts = () => rig.prompts().filter((frame) => frame.params.sessionId === id);
    const said = () => JSON.stringify(rig.host.frames.filter((frame) => frame.params?.sessionId === id));
    let answered = 0;

    function hook(tool_name: string, tool_input: object) {
      const call = { session_id: id, tool_name, tool_input, tool_use_id: `call-${++count}`, cwd };
      return runHook(commandIn(params, {}, CLAUDE), { hook_event_name: 'PreToolUse', ...call });
    }

    async function run(command: string) {
      const { blocked, output } = await hook('Bash', { command });
      if (blocked) return { code: 'blocked', out: '', err: blocked };
      const shell = spawn('bash', ['--norc', '-c', output.updatedInput.command], {
        cwd,
        env: shared.env,
        stdio: ['ignore', 'pipe', 'pipe'],
      });
      const ended = Promise.all([text(shell.stdout), text(shell.stderr), once(shell, 'exit')]);
      const [out, err, [code]] = await within(command, ended, 60_000).catch((error) => {
        throw new Error(`${error.message}. Last prompt: ${prompts().at(-1)?.params.toolCall.title}`);
      });
      return { code, out, err };
    }

    /** Answers the next prompt with the option of this kind or id, and gives its tool call. */
    async function answer(choice: string) {
      const prompt = await until('a prompt', () => prompts()[answered]);
      answered++;
      const { optionId, kind } = prompt.params.options.find((each) => [each.kind, each.optionId].includes(choice));
      await (kind === 'allow_always' ? rig.readAndAnswer(prompt.id, optionId) : rig.answer(prompt.id, optionId));
      return prompt.params.toolCall;
    }

    function answerAll(choice: string) {
      const timer = setInterval(() => prompts().length > answered && void answer(choice), 20);
      onTestFinished(() => clearInterval(timer));
    }

    return { close: () => rig.close(id), hook, run, answer, answerAll, prompts, said };
  }

  return {
    shared,
    home: () => shared.home,
    git,
    checkouts,
    sandboxed: (cwd: string) => shellOn(shared, cwd),
    confined,
  };
}
