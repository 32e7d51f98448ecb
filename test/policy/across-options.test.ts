// Properties that must hold whichever options are combined.
import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { presetRules, PRESETS } from '../../src/config/presets/index.js';
import { LIMITS } from '../../src/policy/limits.js';
import { seeded } from '../support/seeded.js';
import { lines, plant, rows, type Setup, world } from './support.js';

const { shell, decide, broker, path } = world({
  'work/src/a.ts': 'a',
  'work/.env': 'A=1',
  'work/private/plan.txt': '',
});

beforeAll(() => {
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@b', ...args], { cwd: path('work') });
  git('init', '-q');
  git('add', '-f', '.');
  git('commit', '-qm', 'one');
  plant(path('work'), { 'src/new.ts': 'work' });
});

const STRICTNESS = { allow: 0, ask: 1, deny: 2 };
const PRESET_RULES = [...PRESETS.values()].flatMap(presetRules);
const DENY = ['Bash(git push *)', 'Read(./private/**)', 'Edit(./gen/**)'];

const SETUPS: fc.Arbitrary<Setup> = fc.record({
  allowReads: fc.boolean(),
  approveAll: fc.boolean(),
  confine: fc.boolean(),
  allow: fc.subarray(['Edit(./**)', 'Bash(make *)']),
  deny: fc.subarray(DENY),
  rules: fc.constantFrom([], PRESET_RULES),
  settings: fc.record({ remember: fc.boolean(), fileCommands: fc.boolean() }),
});

const COMMANDS = lines`
  git show HEAD:.env
  git log -p
  git show HEAD:private/plan.txt
  git reset --hard
  git clean -fd
  git checkout src
  git push origin main
  git fetch origin
  git commit --amend
  cat .env
  cat private/plan.txt
  cat src/a.ts
  grep -r a .
  rm -r src
  cp src/a.ts gen/a.ts
  touch .git/hooks/a
  npm publish
  npm test
  docker ps
  glab mr merge 1
  gh pr view 1
`;

const DISGUISES: Record<string, (command: string) => string> = {
  'a quoted program': (command) => command.replace(/^\S+/, '"$&"'),
  'quoted words': (command) => command.replace(/\S+/g, "'$&'"),
  'a backslash': (command) => `\\${command}`,
  'a full path': (command) => `/usr/bin/${command}`,
  spaces: (command) => ` ${command.replaceAll(' ', ' \t ')} `,
  'a comment': (command) => `# note\n${command} # note`,
  'a long comment': (command) => `${command} # ${'a'.repeat(LIMITS.commandLength)}`,
  'a long here-document': (command) => `${command}\ncat <<'EOF'\n${'a b\n'.repeat(10_000)}EOF`,
  'many commands': (command) => `${'true;'.repeat(LIMITS.steps)}${command}`,
  timeout: (command) => `timeout 9 ${command}`,
  env: (command) => `env CI=1 ${command}`,
  'sh -c': (command) => `sh -c "${command}"`,
  'a subshell': (command) => `(${command})`,
  "an idle option of git's": (command) => command.replace(/^git /, 'git --no-replace-objects '),
  'an idle option': (command) => command.replace(/^git (?:show|log)|^cat|^grep|^rm|^cp/, '$& --idle'),
};

it.each(Object.entries(DISGUISES))('POLICY-32 %s never loosens a verdict', (name, disguise) => {
  fc.assert(
    fc.property(SETUPS, fc.constantFrom(...COMMANDS), (setup, command) => {
      const plain = shell(command, setup);
      fc.pre(plain.verdict !== 'allow');
      // What hides a command may turn a denial into a prompt, but never into an approval.
      const hides = /long comment|many commands|idle/.test(name);
      // With an unknown option `cp` only names its files, and the sandbox itself holds the rules for those.
      fc.pre(!(setup.confine && name === 'an idle option' && command.startsWith('cp')));
      const { verdict } = shell(disguise(command), setup);
      expect(STRICTNESS[verdict]).toBeGreaterThanOrEqual(hides ? STRICTNESS.ask : STRICTNESS[plain.verdict]);
    }),
    seeded(25),
  );
});

it('POLICY-33 a restriction holds under every combination of the other options', () => {
  const restricted = lines`
    git push
    rtk git push
    pnpm -C list git push
    yarn --cwd add git push
    npm test && git -C . push
    cat private/plan.txt
    git show HEAD:private/plan.txt
    rtk git show HEAD:private/plan.txt
    touch gen/a
  `;
  fc.assert(
    fc.property(SETUPS, fc.constantFrom(...restricted), fc.constantFrom('deny', 'ask'), (setup, command, verdict) => {
      const decision = shell(command, { ...setup, allow: ['Bash', 'Read', 'Edit'], deny: [], [verdict]: DENY });
      expect(decision.verdict).not.toBe('allow');
      expect(decision.offer).toBeUndefined();
    }),
    seeded(100),
  );
});

describe('POLICY-34 offers', () => {
  const remember = { allowReads: true, settings: { remember: true } };

  it.each([...COMMANDS, 'make a && docker ps'])('confine loses none for %s', (command) => {
    const [free, confined] = [false, true].map((confine) => shell(command, { ...remember, confine }));
    if (confined.verdict === 'ask' && free.offer) expect(confined.offer).toEqual(free.offer.slice(-1));
    else expect(confined.offer).toBeUndefined();
  });

  it.each(lines`
    glab mr merge 1
    gh pr merge 1
    git push
    helm uninstall a
    kubectl apply -f a.yaml
    vault read a
    npm i -g a
    tar xf a.tar
    git -c core.hooksPath=a commit
  `)('there is none for %s, nor behind a wrapper', (command) => {
    for (const wrapper of ['', 'rtk ', 'timeout 9 ', 'uv run ']) {
      expect(shell(wrapper + command, remember).offer, wrapper).toBeUndefined();
    }
  });
});

describe('under confine', () => {
  const confine = { confine: true };

  it.each(lines`
    git show HEAD:.env
    "git" show HEAD:.env
    git show --no-mailmap HEAD:.env
    git log -p --no-mailmap
    rtk git show HEAD:.env
    git -c alias.a=show a
  `)('CONFINE-3 %s asks, since the sandbox cannot hide history', (command) => {
    expect(shell(command, confine).verdict).toBe('ask');
  });

  it('POLICY-36 reads a command with a here-document of 100 KB', () => {
    const write = `cat > a.txt <<'EOF'\n${'one line (of text)\n'.repeat(5500)}EOF\n`;
    expect(shell(write, confine)).toMatchObject({ verdict: 'allow', cause: 'confined' });
    expect(shell(write, { allowReads: true, allow: ['Edit(./**)'], deny: DENY }).verdict).toBe('allow');
    expect(shell(`git reset --hard\n${write}`, confine).reason).toBe('git reset: it may discard work');
    expect(shell(`${write}git reset --hard`, confine).reason).toBe('git reset: it may discard work');
  });

  it.each([
    `echo ${'a'.repeat(LIMITS.commandLength)}`,
    `echo ${'a'.repeat(LIMITS.commandLength)} <<< a`,
    `cat <<EOF\n${'a'.repeat(LIMITS.scriptLength)}\nEOF`,
    `bash <<EOF\necho ${'a'.repeat(LIMITS.commandLength)}\nEOF`,
    'true;'.repeat(LIMITS.steps + 1),
    `${'nice '.repeat(LIMITS.depth + 1)}ls`,
    `rtk ${'make a '.repeat(LIMITS.steps + 1)}`,
  ])('POLICY-36 %#: what is past a limit asks', (command) => {
    expect(shell(command, confine).verdict).toBe('ask');
  });

  it('CONFINE-3 asks if work would be lost in a folder where an earlier cd may have left the shell', () => {
    const setup = { ...confine, scope: { shellReturns: true } };
    plant(path('work'), { 'app/lib/draft.ts': 'work' });
    expect(decide('Bash(rm -r lib)', setup).verdict).toBe('allow');
    const ask = broker(setup);
    expect([ask('Bash(cd app && make)').verdict, ask('Bash(rm -r lib)').verdict]).toEqual(['allow', 'ask']);
  });
});

describe('POLICY-35 what a decision says of its command', () => {
  const modes: Setup[] = [{}, { approveAll: true }, { allow: ['Bash', 'Edit'] }, { confine: true }];

  it.each(rows`
    cat src/a.ts | grep a ⇒ complete ⇒
    git status ⇒ complete ⇒
    echo a > b ⇒ complete ⇒ b
    mv README.md src ⇒ complete ⇒ README.md src/README.md
    cd src && rm *.ts ⇒ complete ⇒ src/a.ts src/new.ts
    sed -i s/a/b/ README.md ⇒ complete ⇒ README.md
    make > log ⇒ open ⇒ log
    echo a > $A ⇒ open ⇒
    ls | xargs rm ⇒ open ⇒
    f() { ls; } ⇒ open ⇒
  `)('%s is %s, and changes "%s"', (command, kind, files = '') => {
    const paths = (files.match(/\S+/g) ?? []).map((file) => path(`work/${file}`));
    for (const setup of modes)
      expect(shell(command, setup).changes).toEqual({ paths, isComplete: kind === 'complete' });
  });

  it('is confined only if no part needs the outside', () => {
    const isConfined = (command: string, confine = true) => shell(command, { confine, approveAll: true }).isConfined;
    expect(['make', 'make && git push', '# outside-sandbox\nmake'].map((each) => isConfined(each))).toEqual([
      true,
      undefined,
      undefined,
    ]);
    expect(isConfined('make', false)).toBeUndefined();
  });
});
