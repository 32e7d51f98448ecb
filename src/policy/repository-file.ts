/** The file in which a repository keeps restrictions of its own. */
export const REPOSITORY_FILE = '.acp-broker.yaml';
