import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { ShellFolders } from '../../src/authorize/evaluation/shell-folders.js';
import { type Action, type Effect, underConfinement } from '../../src/policy/action.js';
import type { Verdict } from '../../src/policy/decision.js';
import { compilePolicy, evaluate } from '../../src/policy/engine.js';
import type { Facts } from '../../src/policy/facts.js';
import type { Settings, WrittenRule } from '../../src/policy/policy.js';
import { parseExample } from '../../src/policy/rules/example.js';
import type { Scope } from '../../src/policy/scope.js';
import { readDisk } from '../../src/workspace/disk.js';
import { writeFiles } from '../support/temp.js';

export interface Setup extends Partial<Record<Verdict, string[]>> {
  allowReads?: boolean;
  approveAll?: boolean;
  /** `null` is an unknown session. */
  scope?: Partial<Scope> | null;
  facts?: Partial<Facts>;
  settings?: Partial<Settings>;
  /** Commands are judged as those of an agent whose shell is confined. */
  confine?: boolean;
  /** Further rules, as values. */
  rules?: WrittenRule[];
}

export type Request = string | (Effect & Partial<Action>);

/** Makes files under `base`. A text that starts with `-> ` makes a link. */
export function plant(base: string, files: Record<string, string>) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(base, name)), { recursive: true });
    if (text.startsWith('-> ')) symlinkSync(text.slice(3).replace('$BASE', base), join(base, name));
    else writeFiles(base, { [name]: text });
  }
}

/** A real tree that the tests of one file share. The session is in `work`, and the home is `home`. */
export function world(files: Record<string, string>) {
  let base = '';
  beforeAll(() => {
    base = realpathSync(mkdtempSync(join(tmpdir(), 'acpb-')));
    plant(base, { 'work/README.md': '', 'home/notes.txt': '', ...files });
  });
  afterAll(() => rmSync(base, { recursive: true, force: true }));
  const path = (name = '') => join(base, name);

  /** One broker: it remembers where shells may be. `$BASE` in a rule or a request stands for the tree. */
  const broker = (setup: Setup) => {
    const placed = (text: string) => text.replaceAll('$BASE', base);
    const rules = (['allow', 'ask', 'deny'] as const).flatMap((verdict) =>
      (setup[verdict] ?? []).map((text, index) => ({
        text: placed(text),
        verdict,
        file: path('rules/policy.yaml'),
        line: index + 1,
      })),
    );
    const ownFiles = [path('work/own/policy.yaml'), path('work/audit-link')];
    const settings = { approveAll: !!setup.approveAll, allowReads: !!setup.allowReads, ownFiles, ...setup.settings };
    const policy = compilePolicy({ rules: [...rules, ...(setup.rules ?? [])], settings });
    const folders = new ShellFolders();
    const scope = { cwd: path('work'), additionalDirectories: [], injected: new Set(['tasks']), readGrants: [] };
    return (request: Request, override = setup.scope) => {
      const given =
        typeof request === 'string'
          ? parseExample(placed(request))
          : ({ nameSource: 'name', origin: { kind: 'main' }, ...request } as Action);
      const action = setup.confine && given.kind === 'shell' ? underConfinement(given) : given;
      const { cwd } = { ...scope, ...override };
      const session = override === null ? undefined : { ...scope, ...override, shellFolders: folders.of(cwd) };
      const facts = { ...readDisk(path('home')), ...setup.facts };
      return folders.note(cwd, evaluate(action, session, policy, facts)).decision;
    };
  };
  const decide = (request: Request, setup: Setup) => broker(setup)(request);
  /** A command that says where it runs, as Codex's do. */
  const shell = (command: string, setup: Setup) =>
    decide({ kind: 'shell', command: command.replaceAll('$BASE', base), cwd: '.' }, setup);
  return { path, broker, decide, shell };
}

/** One case for each line, taken raw. `⏎` is a line break within a case. */
export function lines(text: TemplateStringsArray) {
  return text.raw[0]!.split('\n')
    .map((line) => line.trim().replaceAll('⏎', '\n').replaceAll('ˋ', '`').replaceAll('＄', '$'))
    .filter((line) => line !== '');
}

/** The same, with the cells of each line separated by ` ⇒ `. */
export function rows(text: TemplateStringsArray) {
  return lines(text).map((line) => line.split(/ +⇒ ?/));
}
