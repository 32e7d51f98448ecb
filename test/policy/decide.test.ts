import { describe, expect, it } from 'vitest';
import { UsageError } from '../../src/common/errors.js';
import { decideByName } from '../../src/policy/conclude.js';
import { matchesExample, parseExample } from '../../src/policy/rules/example.js';
import { parseMatcher } from '../../src/policy/rules/rule.js';
import { rows, world } from './support.js';

const { decide, path } = world({});
const mcp = (server: string, tool: string) => ({ kind: 'mcp', server, tool }) as const;
const UNKNOWN = { kind: 'unknown', why: 'it has no name' } as const;
const SKILL = { kind: 'skill', server: 'tasks', skill: 'a' } as const;

describe('POLICY-1 the order of decisions', () => {
  it('lets the strictest match win, and names its rule', () => {
    const rule = { text: 'Bash(rm *)', file: path('rules/policy.yaml'), line: 2 };
    const denied = { verdict: 'deny', cause: 'rule', reason: 'the deny rule Bash(rm *) matches', rule };
    const setup = {
      allow: ['Bash(ls)', 'Bash(rm a)'],
      ask: ['Bash(make)', 'Bash(rm *)'],
      deny: ['Read(x)', 'Bash(rm *)'],
    };
    expect(decide('Bash(ls; cc; make; rm a)', setup)).toEqual({
      ...denied,
      parts: [
        expect.objectContaining({ text: 'ls', verdict: 'allow' }),
        {
          text: 'cc',
          verdict: 'ask',
          cause: 'default',
          code: 'no-rule',
          reason: 'no allow rule matches',
          why: 'runs `cc`: you have not allowed that yet',
        },
        expect.objectContaining({ text: 'make', verdict: 'ask', cause: 'rule' }),
        { ...denied, code: 'rule', text: 'rm a' },
      ],
    });
    expect(decide('Bash(ls; cc; make)', setup)).toMatchObject({ verdict: 'ask', rule: { text: 'Bash(make)' } });
  });

  it('narrows the injected server and --approve-all', () => {
    const setup = { approveAll: true, ask: ['mcp__tasks__delete_*'], deny: ['mcp__tasks__drop'] };
    const injected = { verdict: 'allow', cause: 'injected', reason: 'a tool of the injected server tasks' };
    expect(decide('mcp__tasks__list', setup)).toEqual({
      ...injected,
      parts: [{ ...injected, code: 'injected', text: 'mcp__tasks__list' }],
    });
    expect(['mcp__tasks__delete_a', 'mcp__tasks__drop'].map((name) => decide(name, setup).verdict)).toEqual([
      'ask',
      'deny',
    ]);
    expect(decide('Bash(ls; cc)', { approveAll: true, allow: ['Bash(ls)'] }).parts).toEqual([
      expect.objectContaining({ text: 'ls', cause: 'rule' }),
      { text: 'cc', verdict: 'allow', cause: 'approve-all', code: 'approve-all', reason: '--approve-all is set' },
    ]);
  });

  it('approves only the injected server without rules', () => {
    const scope = { cwd: '/', additionalDirectories: [], injected: new Set(['tasks']), readGrants: [] };
    const plain = (effect) =>
      decideByName({ ...effect, nameSource: 'name', origin: { kind: 'main' } }, scope, false).decision;
    expect(plain(mcp('tasks', 'a'))).toStrictEqual({ verdict: 'allow', cause: 'injected', reason: expect.any(String) });
    expect(plain(mcp('other', 'a'))).toEqual({
      verdict: 'ask',
      cause: 'default',
      reason: 'nothing approves this tool',
    });
    expect([plain(UNKNOWN).reason, plain(SKILL).verdict]).toEqual([UNKNOWN.why, 'ask']);
  });

  it('POLICY-9 lets only --approve-all approve an action with a caveat', () => {
    const action = { ...mcp('tasks', 'a'), caveat: 'another server could own the name' };
    expect(decide(action, { allow: ['mcp__tasks'] })).toMatchObject({ verdict: 'ask', reason: action.caveat });
    expect(decide(action, { approveAll: true }).verdict).toBe('allow');
    expect(decide(action, { approveAll: true, deny: ['mcp__tasks'] }).verdict).toBe('deny');
  });

  it('POLICY-9 approves nothing in an unknown session, and still denies', () => {
    const setup = { approveAll: true, allow: ['Bash'], deny: ['Bash(rm *)', 'Read(./a)', 'Read(//b)'], scope: null };
    const inFolder = (cwd: string) => ({ kind: 'shell', command: `cat ${path('work/a')}`, cwd }) as const;
    const requests = [
      'Bash(ls)',
      'mcp__tasks__a',
      'Bash(rm a)',
      'Read(/b)',
      'Read(a)',
      inFolder(path('work')),
      inFolder('work'),
    ];
    expect(requests.map((request) => decide(request, setup).verdict)).toEqual([
      'ask',
      'ask',
      'deny',
      'deny',
      'deny',
      'deny',
      'ask',
    ]);
  });

  it('POLICY-9 leaves questions and skills to a person', () => {
    const setup = { approveAll: true, allow: ['ExitPlanMode', 'AskUserQuestion', 'Skill', 'mcp__tasks'] };
    for (const name of ['ExitPlanMode', 'AskUserQuestion']) {
      expect(decide(name, setup)).toMatchObject({
        verdict: 'ask',
        cause: 'question',
        reason: 'only a person can answer this',
        parts: [{ text: name }],
      });
    }
    expect(decide(SKILL, setup)).toMatchObject({ verdict: 'ask', parts: [{ text: 'skill' }] });
    expect(decide(SKILL, { deny: ['Skill'] }).verdict).toBe('deny');
  });

  it('POLICY-9 approves an unknown action only if nothing is restricted', () => {
    expect(decide(UNKNOWN, { approveAll: true, allow: ['Bash'] }).verdict).toBe('allow');
    expect(decide({ ...UNKNOWN, name: 'WebSearch' }, { allow: ['WebSearch'] }).reason).toBe(UNKNOWN.why);
    expect(decide(UNKNOWN, { approveAll: true, ask: ['Read(a)'] }).reason).toBe(
      'it has no name, so a deny or ask rule may apply',
    );
    expect(decide(UNKNOWN, { deny: ['*'] }).verdict).toBe('deny');
    expect(decide({ ...UNKNOWN, name: 'Bash' }, { deny: ['Bash'] }).verdict).toBe('deny');
    expect(decide('mcp__a__b__c', { deny: ['mcp__a'] }).verdict).toBe('deny');
  });
});

describe('POLICY-10 rules for tools', () => {
  const matches = (rule: string, request) => {
    const allows =
      !/^(?!mcp__\w+__|Bash).*\*|__.*__.*__/.test(rule) &&
      decide(request, { allow: ['Other', rule] }).verdict === 'allow';
    const denies = decide(request, { approveAll: true, deny: ['Other', rule] }).verdict;
    return { 'true deny': 'both', 'false deny': 'deny', 'false allow': 'neither', 'false ask': 'unsure' }[
      `${allows} ${denies}`
    ];
  };

  it.each(rows`
    mcp__git ⇒ git ⇒ log ⇒ both
    mcp__git ⇒ git ⇒ a__b.c ⇒ both
    mcp__git ⇒ github ⇒ log ⇒ neither
    mcp__git ⇒ Git ⇒ log ⇒ neither
    mcp__git ⇒ git__x ⇒ log ⇒ deny
    mcp__git__* ⇒ git ⇒ log ⇒ both
    mcp__git__log ⇒ git ⇒ log ⇒ both
    mcp__git__log ⇒ git ⇒ logs ⇒ neither
    mcp__git__log ⇒ git__log ⇒ a ⇒ deny
    mcp__git__get_* ⇒ git ⇒ get_a ⇒ both
    mcp__git__get_* ⇒ git ⇒ set_a ⇒ neither
    mcp__git__a__b ⇒ git ⇒ a__b ⇒ deny
    mcp__a.b__c.d ⇒ a.b ⇒ c.d ⇒ both
    mcp__a.b__c ⇒ a_b ⇒ c ⇒ deny
    mcp__a_b__c ⇒ a.b ⇒ c ⇒ deny
    mcp__a_b__c ⇒ a-b ⇒ c ⇒ deny
    mcp__ab__c ⇒ a.b ⇒ c ⇒ neither
    mcp__* ⇒ git ⇒ log ⇒ deny
    mcp_* ⇒ git ⇒ log ⇒ deny
    mcp__*__log ⇒ git ⇒ log ⇒ deny
    * ⇒ git ⇒ log ⇒ deny
    Bash ⇒ git ⇒ Bash ⇒ neither
  `)('%s for the server %s and its tool %s', (rule, server, tool, expected) => {
    expect(matches(rule, mcp(server, tool))).toBe(expected);
  });

  it.each([
    ['WebSearch', 'WebSearch', 'both'],
    ['WebSearch', 'Task', 'neither'],
    ['Web*', 'WebSearch', 'deny'],
    ['my_mcp_tool', 'my_mcp_tool', 'both'],
    ['list', 'list', 'both'],
    ['Bash', { kind: 'other', name: 'Bash' }, 'deny'],
    ['Bash', { kind: 'shell', command: 'ls', name: 'exec' }, 'both'],
    ['exec', { kind: 'shell', command: 'ls', name: 'exec' }, 'deny'],
    ['Bash(*)', 'Bash(ls)', 'both'],
    ['Read', { kind: 'read', paths: ['a'] }, 'both'],
    ['Edit', { kind: 'edit', paths: ['a'] }, 'both'],
    ['WebFetch', { kind: 'fetch', url: 'x' }, 'both'],
    ['mcp__*', { kind: 'shell', command: 'ls', name: 'mcp__acp__Bash' }, 'neither'],
    ['mcp__tasks', { ...SKILL, kind: 'other' }, 'neither'],
    ['log', { ...mcp('git', 'log'), name: 'log' }, 'deny'],
  ])('%s for %j', (rule, request, expected) => {
    expect(matches(rule as string, request)).toBe(expected);
  });

  it.each(rows`
    example.com ⇒ https://example.com/a b?c\d ⇒ both
    example.com ⇒ http://example.com?a b ⇒ both
    Example.com. ⇒ http://user@EXAMPLE.com.:8080/ ⇒ both
    example.com ⇒ domain: example.com ⇒ both
    example.com ⇒ https://example.com./ ⇒ both
    example.com ⇒ domain:example.com ⇒ both
    example.com ⇒ https://a.example.com ⇒ neither
    example.com ⇒ https://example.org ⇒ neither
    example.com ⇒ https://example.com.evil.test ⇒ neither
    example.com ⇒ https://example.com@evil.test ⇒ neither
    example.com ⇒ https://evil.test/domain:example.com ⇒ neither
    example.com ⇒ https://example.com\@evil.test ⇒ unsure
    example.com ⇒ example.com ⇒ unsure
    example.com ⇒ file://example.com/a ⇒ unsure
    *.example.com ⇒ https://a.b.example.com ⇒ both
    *.example.com ⇒ https://example.com ⇒ neither
    *.example.com ⇒ https://aexample.com ⇒ neither
    example.* ⇒ https://example.org ⇒ both
    example.* ⇒ https://example.evil.test ⇒ neither
    ab.c ⇒ https://a.bc ⇒ neither
    * ⇒ https://a.b ⇒ both
    bücher.test ⇒ https://xn--bcher-kva.test ⇒ both
    [::1] ⇒ http://[::1]:80 ⇒ both
  `)('WebFetch(domain:%s) for %s', (domain, url, expected) => {
    const request = `WebFetch(${url})`;
    const allows = decide(request, { allow: [`WebFetch(domain:${domain})`] }).verdict === 'allow';
    const denies = decide(request, { approveAll: true, deny: [`WebFetch(Domain: ${domain})`] }).verdict;
    expect([allows, denies]).toEqual(
      { both: [true, 'deny'], neither: [false, 'allow'], unsure: [false, 'ask'] }[expected],
    );
  });

  it('keeps each kind of rule to its kind of action', () => {
    const deny = ['WebFetch(domain:*)', 'Bash(* | *)'];
    expect(decide('WebSearch', { approveAll: true, deny }).verdict).toBe('allow');
    expect(decide('WebSearch', { allow: [deny[0]] }).verdict).toBe('ask');
    expect(decide('WebFetch(a)', { approveAll: true, deny: [deny[1]] }).parts).toMatchObject([
      { text: 'a', verdict: 'allow' },
    ]);
    expect(decide('WebFetch(a)', { deny }).reason).toBe('the address is unclear, so a deny or ask rule may apply');
  });
});

describe('POLICY-11 a rule that cannot work is refused', () => {
  it.each(rows`
    deny ⇒ Bash(ls ⇒ does not end with the closing parenthesis
    deny ⇒ Bash( ) ⇒ write Bash alone
    deny ⇒ git push ⇒ expected Tool or Tool(specifier)
    deny ⇒ (ls) ⇒ expected Tool or Tool(specifier)
    deny ⇒ Bsh(ls) ⇒ there is no tool Bsh: did you mean Bash?
    deny ⇒ bsh(ls) ⇒ did you mean Bash?
    deny ⇒ bash ⇒ did you mean Bash?
    deny ⇒ Agents ⇒ did you mean Agent?
    deny ⇒ Skills ⇒ did you mean Skill?
    deny ⇒ TodoWrit ⇒ did you mean TodoWrite?
    deny ⇒ BashOutpt ⇒ did you mean BashOutput?
    deny ⇒ WebSerch ⇒ did you mean WebSearch?
    deny ⇒ Agent(model:opus) ⇒ cannot match a tool's parameters
    deny ⇒ LSP(a) ⇒ Skill and Agent take a specifier
    deny ⇒ mcp__a__b(c) ⇒ Skill and Agent take a specifier
    deny ⇒ Bash(command: rm *) ⇒ cannot match a tool's parameters
    deny ⇒ Bash(run_in_background :*a) ⇒ cannot match a tool's parameters
    deny ⇒ WebFetch(example.com) ⇒ expected WebFetch(domain:HOST)
    deny ⇒ WebFetch(domain:https://a.b) ⇒ expected WebFetch(domain:HOST)
    deny ⇒ WebFetch(domain:a.b/c) ⇒ expected WebFetch(domain:HOST)
    deny ⇒ WebFetch(subdomain:a.b) ⇒ expected WebFetch(domain:HOST)
    deny ⇒ WebFetch(domain:a<b) ⇒ expected WebFetch(domain:HOST)
    deny ⇒ Read(!a) ⇒ cannot be negated
    deny ⇒ Read(../a) ⇒ cannot hold ".."
    deny ⇒ Read($HOME/a) ⇒ not expanded
    deny ⇒ Read(＄{HOME}/a) ⇒ not expanded
    deny ⇒ Read(~root/a) ⇒ not expanded
    deny ⇒ Read([[:alpha:]]) ⇒ write a range
    deny ⇒ mcp__ ⇒ mcp__SERVER or mcp__SERVER__TOOL
    deny ⇒ mcp__a__ ⇒ mcp__SERVER or mcp__SERVER__TOOL
    deny ⇒ MCP_a_b ⇒ mcp__SERVER or mcp__SERVER__TOOL
    allow ⇒ * ⇒ a * only after mcp__SERVER__
    allow ⇒ mcp__*__a ⇒ a * only after mcp__SERVER__
    allow ⇒ mcp__a__b__c ⇒ unclear where the name of the server ends
    allow ⇒ mcp__a___b ⇒ unclear where the name of the server ends
    allow ⇒ Bash(a && b) ⇒ covers one command
    allow ⇒ Bash(a 'b' > "c") ⇒ covers one command
  `)('%s %s', (verdict, rule, message) => {
    expect(() => parseMatcher(rule, verdict as 'deny')).toThrow(message);
    expect(() => parseMatcher(rule, verdict as 'deny')).toThrow(UsageError);
  });

  it('POLICY-13 or is too long', () => {
    expect(parseMatcher('a'.repeat(4096), 'deny').kind).toBe('tool');
    expect(() => parseMatcher('a'.repeat(4097), 'deny')).toThrow('longer than 4096 characters');
  });

  it.each([
    ' Task ',
    'Agent',
    'BashOutput',
    'LS',
    'LSP',
    'NotebookRead',
    'TodoWrite',
    'task',
    'aTask',
    'B_sh',
    'mcp__a____b',
    'mcp__a___b',
    'Read(a/$HOME/b)',
    'Bash(a "b;)',
    "Bash(a 'b;)",
  ])('but not %s', (rule) => {
    expect(parseMatcher(rule, rule.startsWith('Bash(') ? 'allow' : 'deny')).toHaveProperty('kind');
  });
});

describe('POLICY-12 an example', () => {
  it('is written like a rule', () => {
    expect(parseExample('Read(//etc/a//b)')).toEqual({
      kind: 'read',
      paths: ['/etc/a//b'],
      recursive: false,
      name: 'Read',
      nameSource: 'check',
      origin: { kind: 'main' },
    });
    expect(parseExample('mcp__a___b')).toMatchObject({
      kind: 'unknown',
      why: 'the name could belong to more than one server',
    });
    expect(parseExample('mcp__a__b__c').kind).toBe('unknown');
    for (const text of ['mcp__a', 'mcp__a__', 'mcp____a'])
      expect(() => parseExample(text)).toThrow('an MCP tool is mcp__SERVER__TOOL');
    expect(() => parseExample('Bash')).toThrow('Bash needs its command');
    expect(() => parseExample('Bsh(ls)')).toThrow('did you mean Bash?');
  });

  it.each(rows`
    deny ⇒ Bash(git push *) ⇒ Bash(nohup git push) ⇒ true
    deny ⇒ Bash(git push *) ⇒ Bash(git $A) ⇒ false
    deny ⇒ Read(./a) ⇒ Bash(cat * /rules/b/../a) ⇒ true
    deny ⇒ Read(~/a) ⇒ Read(/home/a) ⇒ true
    allow ⇒ Edit(/src/**) ⇒ Edit(src/a) ⇒ true
    allow ⇒ Bash(make) ⇒ Bash(make && ls) ⇒ false
  `)('%s %s for %s', (verdict, text, example, expected) => {
    const rule = { text, verdict, file: '/rules/policy.yaml', line: 1, matcher: parseMatcher(text, verdict as 'deny') };
    expect(String(matchesExample(rule as never, parseExample(example), '/home'))).toBe(expected);
  });
});
