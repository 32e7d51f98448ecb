import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { importClaude } from '../../src/config/import/claude.js';
import { importCodex } from '../../src/config/import/codex.js';
import { parsePolicy } from '../../src/config/policy-file.js';

function result(conversion) {
  const text = conversion.toYaml();
  parsePolicy(text, '/elsewhere/policy.yaml');
  for (const note of conversion.notes) expect(text).toContain(`# ${note}\n`);
  const { version: _, ...lists } = parse(text);
  return { ...lists, notes: conversion.notes };
}

describe("POLICY-18 Claude Code's settings", () => {
  const convert = (permissions, file = '/project/.claude/settings.json') =>
    result(importClaude(JSON.stringify({ model: 'a', permissions }, null, 2), file, '/home/me'));

  it('carries over what means the same', () => {
    const lists = {
      allow: ['Bash(npm run test:*)', 'Bash(echo "a: #b")', 'Read(~/a/**)', 'WebFetch(domain:a.test)', 'mcp__a'],
      ask: ['Edit(//etc/**)'],
      deny: ['*', 'Bash(curl * | sh)'],
    };
    expect(convert(lists)).toEqual({ ...lists, notes: [] });
  });

  it.each([
    ['/project/.claude/settings.local.json', 'Edit(./src/**)'],
    ['/home/me/.claude/settings.json', 'Edit(~/.claude/src/**)'],
    ['/etc/a[1]/settings.json', 'Edit(//etc/a\\[1]/src/**)'],
  ])('keeps the meaning of /path in %s', (file, rule) => {
    expect(convert({ deny: ['Edit(/src/**)'] }, file).deny).toEqual([rule]);
  });

  it('lists the rest, and never widens an allow', () => {
    const permissions = {
      allow: ['Write(./a)', 'Bash(a && b)', 'mcp__*', 'Bash(sudo:*)', 7],
      deny: ['Write(./b)', 'LSP(hover)', 'Read(!a\nb)'],
      defaultMode: 'acceptEdits',
    };
    expect(convert(permissions)).toEqual({
      allow: ['Bash(sudo:*)'],
      ask: [],
      deny: ['Edit(./b)'],
      notes: [
        'line 5: Write(./a): left out: it would allow more here; add Edit(./a) if that is what you want',
        expect.stringMatching(/^line 6: Bash\(a && b\): left out: /),
        expect.stringMatching(/^line 7: mcp__\*: left out: /),
        'line 8: Bash(sudo:*): changed: the command that it starts needs an allow rule of its own',
        'line 9: 7: left out: it is not text',
        'line 12: Write(./b): changed: it became Edit(./b)',
        expect.stringMatching(/^line 13: LSP\(hover\): left out: /),
        expect.stringMatching(/^line 14: Read\(!a\\nb\): left out: /),
        'line 16: defaultMode: left out: it is a setting, and a policy holds only rules',
      ],
    });
  });

  it.each([
    [String.raw`Bash(psql -c "select f\(\)")`, 'Bash(psql -c "select f()")'],
    [String.raw`Bash(find . -exec rm {} \\;)`, String.raw`Bash(find . -exec rm {} \;)`],
    [String.raw`Bash(tool \(a\):*)`, 'Bash(tool (a):*)'],
    [String.raw`Bash(tool a\\)`, 'Bash(tool a\\)'],
    [String.raw`Read(./a \(1\)/**)`, 'Read(./a (1)/**)'],
    ['Read(*)', 'Read'],
    ['WebFetch(*)', 'WebFetch'],
    ['Task(Explore)', 'Task(Explore)'],
    ['Skill(deploy *)', 'Skill(deploy *)'],
  ])('reads %s as Claude Code does', (rule, expected) => {
    expect(convert({ deny: [rule] })).toMatchObject({ deny: [expected], notes: [] });
  });

  it('says what became of an escaped star', () => {
    const rules = [String.raw`Bash(rm \*)`];
    expect(convert({ allow: rules, deny: rules })).toMatchObject({
      allow: [],
      deny: ['Bash(rm *)'],
      notes: { length: 2 },
    });
  });

  it('refuses another file', () => {
    expect(() => importClaude('{}', '/a.json', '/')).toThrow("/a.json:1: expected Claude Code's settings");
    expect(() => importClaude('{"permissions":\n{"deny": "Bash"}}', '/a.json', '/')).toThrow(
      '/a.json:2: deny must be a list',
    );
  });
});

describe("POLICY-18 Codex's rules", () => {
  const convert = (text: string) => result(importCodex(text, '/default.rules', '/home/me'));

  it('makes one rule for each choice of words', () => {
    const text = `# "Mine" (really
prefix_rule(pattern=["ls"])
prefix_rule(["cargo", r'test'], "prompt")
prefix_rule(
    pattern = ["git", ["push", 'reset']],  # why ]
    decision = "forbidden",
    justification = """Ask "first\\"\\tplease""",
    match = [["git", "push", "a b"], "git reset --hard"],
    not_match = ["git pull"],
)`;
    const explained = { reason: 'Ask "first"\tplease', notMatches: ['Bash(git pull)'] };
    expect(convert(text)).toEqual({
      allow: ['Bash(ls *)'],
      ask: ['Bash(cargo test *)'],
      deny: [
        { rule: 'Bash(git push *)', matches: ["Bash(git push 'a b')"], ...explained },
        { rule: 'Bash(git reset *)', matches: ['Bash(git reset --hard)'], ...explained },
      ],
      notes: [],
    });
  });

  it.each([
    ['prefix_rule(pattern=TOOLS)', 'left out: only a prefix_rule of plain strings'],
    ['host_executable(name="git", paths=["/usr/bin/git"])', 'left out: only a prefix_rule'],
    ['prefix_rule(pattern=["\\x41"])', 'left out: only a prefix_rule'],
    ['prefix_rule(pattern=["a"], when="b")', 'left out: the argument when is not known'],
    ['prefix_rule(pattern=["a"], decision="deny")', 'left out: the decision is not allow, prompt or forbidden'],
    ['prefix_rule(pattern=[])', 'left out: the pattern is not a list of words'],
    ['prefix_rule(pattern=["rm", "*"])', 'left out: a * in a word would become a wildcard'],
  ])('lists %s', (text, note) => {
    expect(convert(`\n${text}`)).toMatchObject({
      allow: [],
      notes: [expect.stringContaining(`line 2: ${text}: ${note}`)],
    });
  });

  it('takes no rule out of a condition', () => {
    expect(convert('if False:\n    prefix_rule(pattern=["rm"])')).toMatchObject({ allow: [], notes: { length: 2 } });
  });

  it('says where a rule now matches more or less', () => {
    const { deny, notes } = convert('prefix_rule(["git", "push"], "forbidden", not_match=["git -C . push"])');
    expect([deny, notes]).toEqual([
      ['Bash(git push *)'],
      [expect.stringContaining('it now also matches Bash(git -C . push)')],
    ]);
    expect(convert('prefix_rule(["find"], match=["find -delete"])').notes[0]).toContain(
      'it no longer matches Bash(find -delete)',
    );
    expect(convert('prefix_rule(["say", "a b"])')).toMatchObject({
      allow: ["Bash(say 'a b' *)"],
      notes: { length: 1 },
    });
  });

  it.each([
    ['\nprefix_rule(pattern=["a"]', '2: a bracket is not closed'],
    ['\nprefix_rule(pattern=["a])', '2: a string is not closed'],
    ['model = "a"', '1: expected a Codex .rules file'],
  ])('refuses %j', (text, message) => {
    expect(() => convert(text)).toThrow(`/default.rules:${message}`);
  });
});
