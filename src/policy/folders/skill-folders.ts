/** Where agents install the user's skills, in the home. A model loads one by reading it with a command, and runs its scripts. */
export const SKILL_FOLDERS: readonly string[] = ['.agents/skills', '.claude/skills', '.codex/skills', '.cursor/skills'];
export const PLUGIN_FOLDERS: readonly string[] = ['.claude/plugins/cache', '.codex/plugins/cache'];
