// Qwen Code and GitHub Copilot CLI, in the shape of the entries in agents.ts.
import { bin, installed } from './agents.js';

const DESCRIPTION = 'mcp__kandev__list_tasks';

export const QWEN = installed('qwen-code');
export const COPILOT = installed('copilot');

export const MORE_AGENTS: Record<string, any> = {
  [QWEN]: {
    command: [process.execPath, bin('qwen-code', '.bin/qwen'), '--acp'],
    env: (model: string) => ({ OPENAI_BASE_URL: `${model}/v1`, OPENAI_API_KEY: 'dummy', OPENAI_MODEL: 'scripted' }),
    home: () => ({}),
    mcp: (server: string, tool: string) => ({ name: `mcp__${server}__${tool}`, input: {}, isDeferred: true }),
    shell: (command: string) => ({
      name: 'run_shell_command',
      input: { command, is_background: false, description: DESCRIPTION },
    }),
    read: (path: string) => ({ name: 'read_file', input: { file_path: path } }),
    search: (pattern: string, glob?: string) => ({ name: 'grep_search', input: { pattern, glob } }),
    write: (path: string) => ({ name: 'write_file', input: { file_path: path, content: 'text\n' } }),
    subagent: (prompt: string) => ({
      name: 'agent',
      input: { description: DESCRIPTION, prompt, subagent_type: 'general-purpose', run_in_background: false },
    }),
  },
  [COPILOT]: {
    command: [process.execPath, bin('copilot', '.bin/copilot'), '--acp'],
    env: (model: string) => ({
      COPILOT_PROVIDER_BASE_URL: `${model}/v1`,
      COPILOT_OFFLINE: 'true',
      COPILOT_MODEL: 'scripted',
    }),
    home: () => ({}),
    mcp: (server: string, tool: string) => ({ name: `${server}-${tool}`, input: {} }),
    shell: (command: string) => ({ name: 'bash', input: { command, description: DESCRIPTION } }),
    read: (path: string) => ({ name: 'view', input: { path } }),
    search: (pattern: string, glob?: string) => ({ name: 'grep', input: { pattern, glob, output_mode: 'content' } }),
    write: (path: string) => ({ name: 'create', input: { path, file_text: 'text\n' } }),
    subagent: (prompt: string) => ({
      name: 'task',
      input: { description: DESCRIPTION, prompt, agent_type: 'general-purpose', name: 'helper', mode: 'sync' },
    }),
  },
};
