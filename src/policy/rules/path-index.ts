import { posix } from 'node:path';
import type { Facts } from '../facts.js';
import { fold, isInside, segmentsOf, under } from '../paths.js';
import { restMatches, type Anchor, type PathPattern } from './path-pattern.js';
import type { Rule } from './rule.js';

interface Node {
  readonly children: Map<string, Node>;
  readonly rules: { readonly rule: Rule; readonly pattern: PathPattern }[];
}

/** A folder on the disk that a node of the tree stands for. */
interface Mount {
  readonly folder: string;
  readonly node: Node;
}

export type FindRule = (path: string) => Rule | undefined;
type Accepts = (rule: Rule, pattern: PathPattern) => boolean;

/** Path rules in a tree of their leading folders, so that a path meets only the rules above it. */
export class PathIndex {
  size = 0;
  private readonly trees: { readonly anchor: Anchor; readonly file: string; readonly node: Node }[] = [];

  add(rule: Rule, pattern: PathPattern): void {
    // Each file's `/path` rules start at its own folder.
    let tree = this.trees.find(
      ({ anchor, file }) => anchor === pattern.anchor && (anchor !== 'policy' || file === rule.file),
    );
    if (tree === undefined) this.trees.push((tree = { anchor: pattern.anchor, file: rule.file, node: emptyNode() }));
    let { node } = tree;
    for (const segment of pattern.prefix) {
      if (!node.children.has(segment)) node.children.set(segment, emptyNode());
      node = node.children.get(segment)!;
    }
    node.rules.push({ rule, pattern });
    this.size++;
  }

  /** For allow rules: a path counts only where it really is. */
  exactFinder(cwd: string, facts: Facts): (path: string, accepts?: Accepts) => Rule | undefined {
    const mounts = this.trees.flatMap(({ anchor, file, node }) => {
      const folder = facts.realPath(folderOf(anchor, file, cwd, facts));
      return folder === undefined ? [] : [{ folder, node }];
    });
    return (path, accepts) => find(mounts, path, accepts);
  }

  /** For restrictions: in any letter case, and also where the links in a rule's own folders lead. */
  wideFinder(cwd: string, facts: Facts): FindRule {
    const mounts: Mount[] = [];
    const mount = (folder: string, node: Node): void => {
      const real = facts.realPath(folder) ?? folder;
      for (const each of new Set([posix.resolve(folder), real])) mounts.push({ folder: fold(each), node });
      descend(real, node);
    };
    const descend = (folder: string, node: Node): void => {
      for (const { name, kind } of node.children.size === 0 ? [] : (facts.list(folder) ?? [])) {
        const child = node.children.get(fold(name));
        if (child !== undefined) (kind === 'link' ? mount : descend)(under(folder, name), child);
      }
    };
    for (const { anchor, file, node } of this.trees) {
      for (const top of topsOf(anchor, file, cwd, facts)) mount(top, node);
    }
    return (path) => find(mounts, fold(path));
  }
}

/** The folders that a restriction's leading segments stand for, as written and as they really are. */
export function basesOf(pattern: PathPattern, ruleFile: string, cwd: string, facts: Facts): string[] {
  const tops = topsOf(pattern.anchor, ruleFile, cwd, facts);
  const withReal = (paths: readonly string[]): string[] => [
    ...new Set(paths.flatMap((path) => [posix.resolve(path), facts.realPath(path) ?? path])),
  ];
  // A restriction's segments are in lower case, so the names on the disk are looked up.
  const childrenOf = (folder: string, segment: string): string[] => {
    const names = facts
      .list(facts.realPath(folder) ?? folder)
      ?.flatMap(({ name }) => (fold(name) === segment ? name : []));
    return (names?.length ? names : [segment]).map((name) => under(folder, name));
  };
  return pattern.prefix.reduce(
    (folders, segment) => withReal(folders.flatMap((folder) => childrenOf(folder, segment))),
    withReal(tops),
  );
}

/** The folders that a restriction starts from. One that is about a checkout holds in each worktree of its repository. */
function topsOf(anchor: Anchor, file: string, cwd: string, facts: Facts): string[] {
  const top = folderOf(anchor, file, cwd, facts);
  if (anchor === 'root' || anchor === 'home') return [top];
  // In a project's settings Claude Code anchors `/path` at the project, so a rule copied from there still holds.
  return [...new Set([top, cwd])].flatMap((folder) => [folder, ...(facts.inOtherWorktrees(folder) ?? [])]);
}

function emptyNode(): Node {
  return { children: new Map(), rules: [] };
}

function folderOf(anchor: Anchor, file: string, cwd: string, facts: Facts): string {
  return { root: '/', home: facts.home, policy: posix.dirname(file), cwd }[anchor];
}

function find(mounts: readonly Mount[], path: string, accepts?: Accepts): Rule | undefined {
  for (const mount of mounts) {
    if (!isInside(path, mount.folder)) continue;
    const segments = segmentsOf(path.slice(mount.folder.length));
    let node: Node | undefined = mount.node;
    while (node !== undefined) {
      const found = node.rules.find(
        ({ rule, pattern }) =>
          path.includes(pattern.needle) && restMatches(pattern, segments) && (accepts?.(rule, pattern) ?? true),
      );
      if (found) return found.rule;
      node = node.children.get(segments.shift() ?? '');
    }
  }
  return undefined;
}
