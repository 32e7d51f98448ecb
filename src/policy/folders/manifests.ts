// What a project's manifests have its tools use beyond its folder. A command can write them, so they only say what to ask for.
import { posix } from 'node:path';
import type { Facts } from '../facts.js';
import { under } from '../paths.js';

/** They mark a project that is in no repository. */
export const MANIFESTS: readonly string[] = [
  'package.json',
  'deno.json',
  'pyproject.toml',
  'go.mod',
  'Cargo.toml',
  'pom.xml',
  'Gemfile',
];
/** `"file:../lib"`, `path = "../lib"` and Go's `=> ../lib`. */
const BY_PATH = /(?:"(?:file|link|portal):|\bpath ?[=:] ?["']|=> )((?:\.\.)?\/[^\s"']+)/g;
const COMMENT = /(?:^|\s)(?:#|\/\/).*/gm;

/** For each tool: the commands that write at the top of a workspace, what marks that, and what a project of its own has. */
const WORKSPACES = [
  {
    writes:
      /^(?:(?:p?npm|yarn|bun)(?: -\S+)* (?:i|install|ci|add|remove|rm|uninstall|update|up|upgrade|dedupe|prune)(?: |$)|yarn(?: (?!-[vh]$|--(?:version|help)$)-\S+)*$)/,
    marks: { 'package.json': /"workspaces"\s*:/, 'pnpm-workspace.yaml': /^packages:/m },
    locks: ['package-lock.json', 'pnpm-lock.yaml', 'yarn.lock', 'bun.lock'],
  },
  {
    writes:
      /^cargo(?: [+-]\S+)* (?:build|b|check|c|test|t|run|r|clippy|bench|doc|nextest|add|remove|update|clean)(?: |$)/,
    marks: { 'Cargo.toml': /^\[workspace[\].]/m },
    locks: ['Cargo.lock'],
  },
  {
    writes: /^uv (?:sync|add|remove|lock)(?: |$)/,
    marks: { 'pyproject.toml': /^\[tool\.uv\.workspace\]/m },
    locks: ['uv.lock'],
  },
];

/** The dependencies that a project takes from a folder, as its manifests say or as `npm link` has left them. */
export function linkedDependencies(project: string, facts: Facts): string[] {
  const declared = MANIFESTS.flatMap((name) => [
    ...(facts.readText(under(project, name)) ?? '').replace(COMMENT, '').matchAll(BY_PATH),
  ]);
  const linksIn = (folder: string): string[] =>
    (facts.list(folder) ?? []).flatMap(({ name, kind }) => {
      if (kind === 'link') return under(folder, name);
      return kind === 'directory' && name.startsWith('@') ? linksIn(under(folder, name)) : [];
    });
  return [...declared.map(([, path]) => posix.resolve(project, path!)), ...linksIn(under(project, 'node_modules'))];
}

/** The top of the workspace in which a command that runs in one of its packages would install or build. */
export function workspaceWrittenBy(command: string, start: string, facts: Facts): string | undefined {
  const tool = WORKSPACES.find(({ writes }) => writes.test(command));
  for (let folder = start; tool && folder !== '/'; folder = posix.dirname(folder)) {
    const top = Object.entries(tool.marks)
      .map(([name, mark]) => [facts.readText(under(folder, name)) ?? '', mark] as const)
      .find(([text, mark]) => mark.test(text))?.[0];
    if (top !== undefined) return lists(top, posix.relative(folder, start)) ? folder : undefined;
    if (tool.locks.some((name) => facts.kindOf(under(folder, name)) !== 'missing')) break;
  }
  return undefined;
}

/** A member is listed by the first name on its way, or by a wildcard in that place. */
function lists(manifest: string, member: string): boolean {
  const first = member.split('/')[0]!;
  const names = [...manifest.matchAll(/["' ](?:\.\/)?([\w.@*-]+)/g)].map(([, name]) => name!);
  return first === '' || names.some((name) => name === first || name.includes('*'));
}
