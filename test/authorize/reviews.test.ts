import { expect, it } from 'vitest';
import { createDryRun } from '../../src/broker/dry-run.js';
import { resolveConfig } from '../../src/config/config.js';
import { parseExample } from '../../src/policy/rules/example.js';
import { tempDir } from '../support/temp.js';

const rule = (verdict, text: string) => ({ verdict, text, file: '/policy.yaml', line: 1 });
const settings = { allowReads: false, approveAll: false, ownFiles: [] };
const RULES = [rule('allow', 'Bash(allowed)'), rule('ask', 'Bash(asked)'), rule('deny', 'Bash(denied)')];

async function verdictAfter(request: string, effects: string[]) {
  const policy = { rules: RULES, settings };
  const dryRun = await createDryRun(resolveConfig({}), { policyFor: () => policy });
  for (const effect of effects)
    dryRun.addReview(() => ({ effect, grounds: { cause: 'consent', reason: effect } }) as any);
  return (await dryRun.rule(parseExample(request), await dryRun.openSession(tempDir()))).verdict;
}

it.each([
  ['Bash(other)', [], 'ask'],
  ['Bash(other)', ['vouch'], 'allow'],
  ['Bash(other)', ['vouch', 'ask'], 'ask'],
  ['Bash(other)', ['vouch', 'deny'], 'deny'],
  ['Bash(other)', ['answered-elsewhere', 'ask'], 'allow'],
  ['Bash(other)', ['answered-elsewhere', 'deny'], 'deny'],
  ['Bash(allowed)', ['ask'], 'ask'],
  ['Bash(asked)', ['vouch'], 'ask'],
  ['Bash(asked)', ['answered-elsewhere'], 'allow'],
  ['Bash(denied)', ['vouch', 'answered-elsewhere'], 'deny'],
  ['ExitPlanMode', ['vouch', 'answered-elsewhere'], 'ask'],
])('AUTH-1 %s with the opinions %j, in either order, is %s', async (request, effects, verdict) => {
  expect([await verdictAfter(request, effects), await verdictAfter(request, effects.toReversed())]).toEqual([
    verdict,
    verdict,
  ]);
});

it('AUTH-7 decides by the rules that are in force, in a session that is already open', async () => {
  let policy = { rules: [rule('allow', 'Bash(make *)')], settings };
  const dryRun = await createDryRun(resolveConfig({}), { policyFor: () => policy });
  const session = await dryRun.openSession(tempDir());
  const verdict = async () => (await dryRun.rule(parseExample('Bash(make deploy)'), session)).verdict;
  expect(await verdict()).toBe('allow');
  policy = { rules: [...policy.rules, rule('deny', 'Bash(make deploy)')], settings };
  expect(await verdict()).toBe('deny');
});

it("AUTH-1 keeps a rule's reason, the parts and the latest note through reviews, and offers no rule beside one", async () => {
  const policy = { rules: RULES, settings: { ...settings, remember: true } };
  const dryRun = await createDryRun(resolveConfig({}), { policyFor: () => policy });
  const session = await dryRun.openSession(tempDir());
  const rulingOn = (command: string) => dryRun.rule(parseExample(`Bash(${command})`), session);
  expect((await rulingOn('make docs')).offer).toEqual(['Bash(make docs *)']);

  const seen: boolean[] = [];
  const grounds = { cause: 'consent', reason: 'so' } as const;
  dryRun.addReview(({ isRestricted }) => (seen.push(isRestricted), { effect: 'ask', grounds, note: 'mind this' }));
  dryRun.addReview(({ isRestricted }) => (seen.push(isRestricted), { effect: 'ask' }));
  const parts = [expect.objectContaining({ text: 'make docs' })];
  const changes = { paths: [], isComplete: false };
  expect(await rulingOn('make docs')).toEqual({ verdict: 'ask', ...grounds, note: 'mind this', parts, changes });
  expect(await rulingOn('asked')).toMatchObject({ cause: 'rule', rule: { text: 'Bash(asked)' }, note: 'mind this' });
  expect(seen).toEqual([false, true, true, true]);
});

it("AUTH-1 a review's note joins the one before it, which may say what an approval opens", async () => {
  const policy = { rules: RULES, settings };
  const dryRun = await createDryRun(resolveConfig({}), { policyFor: () => policy });
  for (const note of ['opens lib', 'mind this']) dryRun.addReview(() => ({ effect: 'ask', note }));
  const ruling = await dryRun.rule(parseExample('Bash(other)'), await dryRun.openSession(tempDir()));
  expect(ruling.note).toBe('mind this; opens lib');
});
