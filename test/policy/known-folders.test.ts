import { describe, expect, it } from 'vitest';
import { LIMITS } from '../../src/policy/limits.js';
import { world } from './support.js';

const { decide, broker, path } = world({
  'work-link': '-> work',
  'work/src/a.ts': '',
  'work/sub/note': '-> ../../outside/file',
  'work/sub/sub2/x': '',
  'work2/file': '',
  'outside/file': '',
});
const READS = { allowReads: true };

describe('READS-11 a shell that keeps its folder', () => {
  const ELSEWHERE = 'an earlier cd may have left the shell in a folder where this is not approved';
  const UNTRACKED = 'it may leave the shell in a folder that cannot be kept track of';

  it('holds a command to every folder that a cd may have led to', () => {
    const ask = broker(READS);
    expect(ask('Bash(cat note)').verdict).toBe('allow');
    expect(ask('Bash(cd src && ls)').verdict).toBe('allow');
    expect(ask('Bash(cd sub && ls)').verdict).toBe('allow');
    expect(ask('Bash(cat note)')).toMatchObject({ verdict: 'ask', cause: 'default', reason: ELSEWHERE, parts: [{}] });
    expect(ask('Bash(cat README.md)').verdict).toBe('allow');
    expect(ask('Bash(cd $BASE/work && cat note)').verdict).toBe('allow');
    expect(ask({ kind: 'shell', command: 'cat note', cwd: '.' }).verdict).toBe('allow');
    expect(ask('Read(note)').verdict).toBe('allow');
    expect(ask('Bash(cat note)', { cwd: path('work2') }).verdict).toBe('allow');
    expect(ask('Bash(rm note)').reason).toContain('no allow rule matches');
  });

  it('counts a cd that a person may approve, but not one that is denied or leaves the roots', () => {
    const after = (first: string) => {
      const ask = broker({ ...READS, deny: ['Bash(rm *)'], scope: { additionalDirectories: [path('work2')] } });
      ask(`Bash(${first})`);
      return ask('Bash(cat note)').verdict;
    };
    expect(['cd sub && make', 'cd sub && rm x', 'cd ../outside && make', '(cd sub)'].map(after)).toEqual([
      'ask',
      'allow',
      'allow',
      'allow',
    ]);
  });

  it('follows one cd after another, and out of the roots where a rule allows that', () => {
    const ask = broker({
      ...READS,
      allow: ['Bash(cd *)', 'Edit(./sub/**)', 'Edit(./a)'],
      deny: ['Edit(./sub/sub2/**)'],
    });
    const write = () => ask('Bash(echo > a)').verdict;
    expect([ask('Bash(cd sub)').verdict, write(), ask('Bash(cd sub2)').verdict, write()]).toEqual([
      'allow',
      'allow',
      'allow',
      'ask',
    ]);
    expect([ask('Bash(cd $BASE/outside)').verdict, ask('Bash(cat file)').verdict]).toEqual(['allow', 'ask']);
  });

  it('forgets a granted folder only where the agent brings its shell back', () => {
    const after = (folder: string, shellReturns: boolean) => {
      const ask = broker({
        ...READS,
        allow: ['Edit(./**)'],
        scope: { readGrants: [{ path: path('outside') }], shellReturns },
      });
      return [ask(`Bash(cd ${folder} && ls)`).verdict, ask('Bash(echo > note)').verdict];
    };
    expect(after('$BASE/outside', true)).toEqual(['allow', 'allow']);
    expect(after('$BASE/outside', false)).toEqual(['allow', 'ask']);
    expect(after('sub', true)).toEqual(['allow', 'ask']);
  });

  it('does the same in a workspace that is reached through a link', () => {
    const ask = broker({ ...READS, scope: { cwd: path('work-link') } });
    expect([ask('Bash(cd sub && make)').verdict, ask('Bash(cat note)').verdict]).toEqual(['ask', 'ask']);
  });

  it('approves no cd that it cannot follow', () => {
    expect(decide('Bash(cd "$A")', { allow: ['Bash(cd *)'] }).reason).toBe(UNTRACKED);
    expect(decide('Bash(cd "$A")', { approveAll: true, deny: ['Bash(rm *)'], allow: ['Edit(a)'] }).verdict).toBe(
      'allow',
    );
    expect(decide('Bash(cd "$A")', { approveAll: true, deny: ['Bash(rm *)', 'Edit(a)'] }).reason).toBe(UNTRACKED);
  });

  it('remembers a bounded number of folders and workspaces', () => {
    const facts = { kindOf: () => 'directory' as const, realPath: (each: string) => each };
    const ask = broker({ allow: ['Bash(cd *)'], facts });
    const verdicts = Array.from({ length: LIMITS.folders + 1 }, (_, n) => ask(`Bash(cd /${n})`, { cwd: '/w' }).verdict);
    expect(verdicts.indexOf('ask')).toBe(LIMITS.folders);
    const others = Array.from({ length: 1024 }, (_, n) => ask('Bash(cd /0)', { cwd: `/w${n}` }).verdict);
    expect(others.indexOf('ask')).toBe(1023);
    expect([ask('Bash(cd /1)', { cwd: '/w0' }).verdict, ask('Bash(cd /new)', { cwd: '/new' }).verdict]).toEqual([
      'allow',
      'allow',
    ]);
  });
});
