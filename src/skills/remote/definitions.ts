import type { Tool } from '@modelcontextprotocol/sdk/types.js';

const SKILL = {
  server: { type: 'string', description: "The skill's server, as list_skills gives it" },
  name: { type: 'string', description: "The skill's name, as list_skills gives it, or the URI of its SKILL.md" },
};

export const LIST_SKILLS: Tool = {
  name: 'list_skills',
  description:
    "Lists the skills that this session's MCP servers publish: instructions for particular kinds of task. Look here before a task that one may cover.",
  inputSchema: {
    type: 'object',
    properties: { cursor: { type: 'string', description: 'The nextCursor of the page before' } },
  },
  annotations: { readOnlyHint: true },
};

export const LOAD_SKILL: Tool = {
  name: 'load_skill',
  description: "Gives a skill's instructions, and lists its other files. The user is asked first.",
  inputSchema: { type: 'object', properties: SKILL, required: ['server', 'name'] },
};

export const READ_SKILL_FILE: Tool = {
  name: 'read_skill_file',
  description: 'Reads one file of a skill that has been loaded.',
  inputSchema: {
    type: 'object',
    properties: { ...SKILL, path: { type: 'string', description: "The file's path in the skill" } },
    required: ['server', 'name', 'path'],
  },
  annotations: { readOnlyHint: true },
};
