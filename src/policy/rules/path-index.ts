import { posix } from 'node:path';
import type { Facts } from '../facts.js';
import { fold, isInside, segmentsOf, under } from '../paths.js';
import { restMatches, type Anchor, type PathPattern } from './path-pattern.js';
import type { Rule } from './rule.js';

interface Node {
  readonly depth: number;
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
    if (tree === undefined) this.trees.push((tree = { anchor: pattern.anchor, file: rule.file, node: emptyNode(0) }));
    nodeAt(tree.node, pattern.prefix).rules.push({ rule, pattern });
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
    const mounts = this.trees.flatMap(({ anchor, file, node }) =>
      topsOf(anchor, file, cwd, facts).flatMap((top) => mountsOf(top, node, facts)),
    );
    return (path) => find(mounts, fold(path));
  }
}

/** The folders that a restriction's leading segments stand for, in lower case. */
export function basesOf({ anchor, prefix }: PathPattern, ruleFile: string, cwd: string, facts: Facts): string[] {
  const root = emptyNode(0);
  nodeAt(root, prefix);
  const mounts = topsOf(anchor, ruleFile, cwd, facts).flatMap((top) => mountsOf(top, root, facts));
  return mounts.map(({ folder, node }) => posix.join(folder, ...prefix.slice(node.depth)));
}

/** A node stands for its folder as written and as it really is. So does each one below it whose folder is a link. */
function mountsOf(top: string, root: Node, facts: Facts): Mount[] {
  const linksIn = (folder: string, { children }: Node): Mount[] =>
    (children.size === 0 ? [] : (facts.list(folder) ?? [])).flatMap(({ name, kind }) => {
      const child = children.get(fold(name));
      return child ? (kind === 'link' ? mountsOf : linksIn)(under(folder, name), child, facts) : [];
    });
  const real = facts.realPath(top) ?? top;
  const own = [...new Set([posix.resolve(top), real])].map((folder) => ({ folder: fold(folder), node: root }));
  return [...own, ...linksIn(real, root)];
}

/** The folders that a restriction starts from. One that is about a checkout holds in each worktree of its repository. */
function topsOf(anchor: Anchor, file: string, cwd: string, facts: Facts): string[] {
  const top = folderOf(anchor, file, cwd, facts);
  if (anchor === 'root' || anchor === 'home') return [top];
  // In a project's settings Claude Code anchors `/path` at the project, so a rule copied from there still holds.
  return [...new Set([top, cwd])].flatMap((folder) => [folder, ...(facts.inOtherWorktrees(folder) ?? [])]);
}

/** It makes the nodes that are not there yet. */
function nodeAt(root: Node, segments: readonly string[]): Node {
  let node = root;
  for (const segment of segments) {
    if (!node.children.has(segment)) node.children.set(segment, emptyNode(node.depth + 1));
    node = node.children.get(segment)!;
  }
  return node;
}

function emptyNode(depth: number): Node {
  return { depth, children: new Map(), rules: [] };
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
