import { expect, it } from 'vitest';
import { cloned, remembered } from './clone.js';
import { rows } from './support.js';

const ALIASES = {
  co: 'checkout',
  nuke: 'reset --hard',
  again: 'nuke',
  p: 'push',
  up: 'pull --rebase',
  st: 'status',
  wip: `commit -m "Don't push" --author='A <a@a.example>'`,
  prune: 'status',
  loop: 'loop',
  tidy: '!f() { git clean -fd; }; f',
  ship: '!git add -A && git push',
  root: '!pwd',
};
const config = Object.entries(ALIASES).map(([name, value]) => `${name} = ${JSON.stringify(value)}\n`);
const { decide, path, withConfig } = cloned('cat ../aliases >> .git/config; echo dirty > README.md', {
  aliases: `[alias]\n${config.join('')}`,
});

it.each(rows`
  git co -- README.md ⇒ git checkout -- README.md
  git co line ⇒ git checkout line
  git nuke ⇒ git reset --hard
  timeout 9 git -C src AGAIN ⇒ timeout 9 git -C src reset --hard
  git p -u origin fix ⇒ git push -u origin fix
  git co line && git p ⇒ git checkout line && git push
  git up ⇒ git pull --rebase
  git st -s ⇒ git status -s
  git wip ⇒ git commit -m "Don't push" --author='A <a@a.example>'
`)('POLICY-37 %s gets the decision of %s', (command, spelled) => {
  const setup = { rules: remembered(`Push(${path('origin.git')})`), facts: withConfig() };
  for (const confine of [false, true]) {
    const [ofAlias, expected] = [command!, spelled!].map((each) => {
      const { verdict, why, offer, isConfined, parts } = decide(each, { ...setup, confine });
      return { verdict, why, offer, isConfined, words: parts!.flatMap(({ step }) => step?.words ?? []) };
    });
    expect(ofAlias).toEqual(expected);
  }
});

it.each(rows`
  git tidy ⇒ ask
  git ship ⇒ ask
  git root ⇒ allow
  git prune ⇒ ask
  git loop ⇒ ask
  rtk git nuke ⇒ ask
  git -c color.ui=never nuke ⇒ ask
  cd "$A" && git st ⇒ allow
`)('POLICY-37 in the sandbox, %s gets %s', (command, verdict) => {
  expect(decide(command!, { confine: true, facts: withConfig() }).verdict).toBe(verdict);
});

it.each(rows`
  git push * ⇒ git p ⇒ deny
  git push * ⇒ git ship ⇒ deny
  git push --force * ⇒ git p -f ⇒ deny
  git st * ⇒ git st ⇒ deny
  git push * ⇒ git st ⇒ allow
`)('POLICY-37 beside a deny rule for %s, %s gets %s', (rule, command, verdict) => {
  expect(decide(command!, { confine: true, deny: [`Bash(${rule})`], facts: withConfig() }).verdict).toBe(verdict);
});

it('POLICY-37 an allow rule may name the alias, and other settings than those that were read prove nothing', () => {
  expect(decide('git nuke', { allow: ['Bash(git nuke)'] }).verdict).toBe('allow');
  expect(decide('git --git-dir=../origin.git st', { allow: ['Bash(git * status)'] }).verdict).toBe('ask');
});
