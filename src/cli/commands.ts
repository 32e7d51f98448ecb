export interface Command {
  readonly summary: string;
  /** `run` takes the words after the command's name, and gives the exit code. */
  readonly load: () => Promise<{ run(argv: readonly string[]): Promise<number> }>;
}

/** The subcommands. Each is loaded only when it is run. */
export const COMMANDS: Readonly<Record<string, Command>> = {
  init: {
    summary: 'Write a config that fits a project, and print the settings for your host',
    load: () => import('./init.js'),
  },
  check: { summary: 'Explain what would be decided for a command, a file or a tool', load: () => import('./check.js') },
  replay: { summary: 'Count the prompts that your past sessions would have had', load: () => import('./replay.js') },
  undo: { summary: "Take back what an agent's calls did to your files and to git", load: () => import('./undo.js') },
  checkpoints: {
    summary: 'List the points that undo can go back to, or show one',
    load: () => import('./checkpoints.js'),
  },
  rules: { summary: 'List or forget the rules that were remembered', load: () => import('./rules.js') },
  import: { summary: "Turn Claude Code's or Codex's rules into a policy", load: () => import('./import.js') },
  report: { summary: 'Count the prompts that an audit log shows were saved', load: () => import('./report.js') },
  doctor: {
    summary: 'Start an agent, and say what would be approved and what is missing',
    load: () => import('./doctor.js'),
  },
  skills: { summary: 'List the skills that were found, shadowed or refused', load: () => import('./skills.js') },
  login: { summary: 'Sign in to an MCP server that wants OAuth, for --gate', load: () => import('./login.js') },
  keygen: { summary: 'Make the key that answers through the inbox', load: () => import('./keygen.js') },
  pending: { summary: 'List the waiting requests of all running brokers', load: () => import('./pending.js') },
  resolve: { summary: 'Answer a waiting request', load: () => import('./resolve.js') },
  ui: { summary: 'Serve the inbox as a live page', load: () => import('./ui.js') },
  mcp: { summary: 'Serve the inbox as a stdio MCP server', load: () => import('./mcp.js') },
};
