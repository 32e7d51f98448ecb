import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { UsageError } from '../../src/common/errors.js';
import { parsePolicy, readPolicyFile } from '../../src/config/policy-file.js';
import { PROTECTED_NAMES } from '../../src/policy/protected.js';
import { READERS } from '../policy/proofs.js';
import { seeded } from '../support/seeded.js';
import { tempDir } from '../support/temp.js';

const projectFile = (name: string) => readFileSync(new URL(`../../${name}`, import.meta.url), 'utf8');
const brief = (rules) => rules.map(({ verdict, text, line, reason }) => [verdict, text, line, reason]);

const YAML = `version: 1
allow:
  - Bash(npm test *)
ask:
deny:
  - reason: Not here, café
    rule: Bash(git push *)
    matches: ["Bash(nohup git push)"]
    notMatches:
`;
const RULES = [
  ['allow', 'Bash(npm test *)', 3, undefined],
  ['deny', 'Bash(git push *)', 7, 'Not here, café'],
];

describe('POLICY-14 reads', () => {
  it.each([
    ['YAML', YAML],
    ['a BOM and CRLF', `\uFEFF${YAML.replaceAll('\n', '\r\n')}`],
    ['a version in quotes', YAML.replace('version: 1', 'version: "1"')],
    ['UTF-16', Buffer.from(`\uFEFF${YAML}`, 'utf16le')],
    [
      'JSON with tabs',
      '{\n\t"version": 1,\n\t"allow": ["Bash(npm test *)"],\n\t"ask": [],\n\t"deny": [{\n\t\t"reason": "Not here, café",\n\t\t"rule": "Bash(git push *)"}]}',
    ],
  ])('%s', (_, content) => {
    expect(brief(readPolicyFile(join(tempDir({ policy: content }), 'policy')))).toEqual(RULES);
  });

  it('a list that is shared through an alias', () => {
    const rules = parsePolicy('version: 1\nask: &risky\n  - Bash(rm *)\ndeny: *risky\n', '/p.yaml');
    expect(brief(rules)).toEqual(['ask', 'deny'].map((verdict) => [verdict, 'Bash(rm *)', 3, undefined]));
  });
});

describe('POLICY-11 names the line and the cause of', () => {
  it.each([
    ['', '1: expected "version: 1"'],
    ['- Bash', '1: expected "version: 1"'],
    ['allow: []', '1: version is missing'],
    ['\nversion: 2', '2: version is 2; this broker reads "version: 1"'],
    ['version: 1\nalow:\n  - Bash', '2: unknown key "alow"; did you mean "allow"?'],
    ['version: 1\nforbidden: []', '2: unknown key "forbidden"; the keys are version, allow, ask, deny'],
    ['version: 1\ndeny:\n  - rule: Bash\n    notmatch: []', '4: unknown key "notmatch"; did you mean "notMatches"?'],
    ['version: 1\ndeny: []\ndeny: []', '3: not valid YAML or JSON: Map keys must be unique'],
    ['version: 1\n---\ndeny: [Bash]', '2: not valid YAML or JSON: a second document starts here'],
    ['version: 1\ndeny:\n\t- Bash', '3: not valid YAML or JSON: Tabs'],
    ['version: 1\ndeny: Bash', '2: deny must be a list'],
    ['version: 1\ndeny:\n  - Bash\n  - 7', '4: expected a rule'],
    ['version: 1\ndeny:\n  - reason: a', '3: expected a rule'],
    ['version: 1\ndeny:\n  - *__delete', '3: Unresolved alias'],
    ['version: 1\ndeny:\n  - Bash(echo a: b)', '3: put a rule that holds ": " in quotes'],
    ['version: 1\ndeny:\n  - Bash(rm', '3: bad rule Bash(rm: it does not end with the closing parenthesis'],
    ['version: 1\ndeny:\n  - rule: Bash\n    reason: [a]', '4: reason must be text'],
    ['{\n"permissions": {}}', "2: these look like Claude Code's settings"],
  ])('%j', (text, message) => {
    expect(() => parsePolicy(text, '/p.yaml')).toThrow(`/p.yaml:${message}`);
  });

  it.each([
    ['matches:\n      - Bash(rm a)\n      - Bash(ls)', '6: the rule Bash(rm *) does not match its example Bash(ls)'],
    [
      'notMatches: [Bash(sudo rm a)]',
      '4: the rule Bash(rm *) matches Bash(sudo rm a), which is listed under notMatches',
    ],
    ['matches: [rm a]', '4: bad example rm a: expected Tool or Tool(specifier)'],
    ['matches: [[rm]]', '4: expected an example in quotes'],
    ['matches: Bash(rm a)', '4: matches must be a list'],
  ])('POLICY-12 the example in %j', (text, message) => {
    expect(() => parsePolicy(`version: 1\ndeny:\n  - rule: Bash(rm *)\n    ${text}`, '/p.yaml')).toThrow(
      `/p.yaml:${message}`,
    );
  });

  it('a file that cannot be read', () => {
    const dir = tempDir();
    expect(() => readPolicyFile(join(dir, 'none'))).toThrow(`cannot read ${dir}/none: there is no such file`);
    const unmarked = join(tempDir({ policy: Buffer.from(YAML, 'utf16le') }), 'policy');
    expect(() => readPolicyFile(unmarked)).toThrow('save it as UTF-8');
    expect(() => readPolicyFile(dir)).toThrow('it is a folder');
  });
});

const validate = new Ajv({ allowUnionTypes: true }).compile(JSON.parse(projectFile('schema/policy.schema.json')));

function loads(text: string) {
  try {
    return Array.isArray(parsePolicy(text, '/p.yaml'));
  } catch (error) {
    if (error instanceof UsageError) return false;
    throw error;
  }
}

it('POLICY-15 the schema accepts the shapes that the loader does', () => {
  const mostly = (good, ...bad) => fc.oneof({ arbitrary: good, weight: 12 }, ...bad.map((each) => fc.constant(each)));
  const listOf = (item) => mostly(fc.option(fc.array(item, { maxLength: 2 })), 'Bash', {});
  const rule = mostly(
    fc.constantFrom('Read(./a)', 'Read(a)', 'Read'),
    'Read(a',
    'Read()',
    'git push',
    'LSP(a)',
    3,
    null,
  );
  const optional = (fields) => fc.record(fields, { requiredKeys: [] });
  const explained = fc
    .tuple(
      rule,
      optional({
        reason: mostly(fc.option(fc.string()), 1),
        matches: listOf(mostly(fc.constant('Read(a)'), 1)),
        notMatches: listOf(fc.constant('Edit(b)')),
      }),
      mostly(fc.constant({}), { why: 'a' }),
    )
    .map(([text, more, extra]) => ({ rule: text, ...more, ...extra }))
    // Whether an example holds is beyond a schema.
    .filter(({ notMatches }) => !Array.isArray(notMatches) || notMatches.length === 0);
  const rules = listOf(fc.oneof(rule, explained));
  const policy = fc
    .tuple(
      mostly(fc.constant({ version: 1 }), { version: 2 }, { version: 'one' }, {}, { version: 1, alow: [] }),
      optional({ $schema: fc.string(), allow: rules, ask: rules, deny: rules }),
    )
    .map(([head, rest]) => ({ ...head, ...rest }));
  const seen = new Set<boolean>();
  fc.assert(
    fc.property(policy, (value) => {
      seen.add(validate(value));
      expect([loads(JSON.stringify(value)), loads(stringify(value))]).toEqual([validate(value), validate(value)]);
    }),
    seeded(400),
  );
  expect(seen.size).toBe(2);
});

describe('the manual', () => {
  const namesInTable = (file: string, heading: string) => {
    const section = projectFile(file).split(`\n## ${heading}\n`)[1].split('\n## ')[0];
    return [...section.replace(/^[^|].*$/gm, '').matchAll(/`([^`]+)`/g)].map(([, name]) => name).sort();
  };

  it('POLICY-12 starts with a policy that loads', () => {
    expect(parsePolicy(/```yaml\n([^]*?)```/.exec(projectFile('docs/policy.md'))![1], '/p.yaml')).toHaveLength(5);
  });

  it('lists the protected files and the known programs', () => {
    expect(namesInTable('docs/policy.md', 'Protected files')).toEqual(PROTECTED_NAMES.toSorted());
    expect(namesInTable('docs/reads.md', 'Programs')).toEqual([...READERS.keys()].sort());
  });
});
