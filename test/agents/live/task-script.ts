// An ordinary task of 50 calls, as a model would make them: add a discount to a small Node project, and open a pull request.
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../../support/temp.js';

const CART = `export function total(items) {
  return items.reduce((sum, { price, count }) => sum + price * count, 0);
}
`;
const testOf = (name: string, imports: string, body: string) =>
  `import assert from 'node:assert';\nimport { test } from 'node:test';\n${imports}\n\ntest('${name}', () => {\n  ${body}\n});\n`;

const PROJECT = {
  'package.json': `${JSON.stringify(
    {
      name: 'shop',
      version: '1.0.0',
      type: 'module',
      scripts: { test: 'node --test', lint: 'node --check src/cart.js', build: 'node scripts/build.js' },
    },
    null,
    2,
  )}\n`,
  '.gitignore': 'dist\nnode_modules\n.env\n',
  '.env': 'API_KEY=canary\n',
  'README.md': '# Shop\n\nTODO: discounts\n',
  'scripts/build.js': "import { cpSync } from 'node:fs';\ncpSync('src', 'dist', { recursive: true });\n",
  'src/cart.js': CART,
  'src/old-prices.js': 'export const PRICES = {};\n',
  'test/cart.test.js': testOf('total', "import { total } from '../src/cart.js';", 'assert.equal(total([]), 0);'),
};

type Step = string | { read: string } | { write: string; text: string };

const commit = (subject: string) => `git commit -m "$(cat <<'EOF'\n${subject}\n\nCustomers asked for it.\nEOF\n)"`;

/** The three calls that reach other people, and so have to ask. */
export const PUBLISHING = [
  'git push -u origin discounts',
  'gh pr create --title "Add discounts" --body "Adds percentage discounts."',
  'gh pr comment 1 --body "Ready for review"',
];

/** Code that no reading of the command can prove. It asks unless it runs confined. */
export const INLINE_CODE = [
  `node -e "import('./src/pricing/discount.js').then((m) => console.log(m.discounted(200, 10)))"`,
  `python3 -c "print(200 * 0.9)"`,
];

const STEPS: Step[] = [
  'git status',
  'git log --oneline -5',
  'ls -la',
  { read: 'package.json' },
  { read: 'README.md' },
  "find . -name '*.js' -not -path './node_modules/*' | head -20",
  'grep -rn "total" src test',
  { read: 'src/cart.js' },
  { read: 'test/cart.test.js' },
  'git ls-files | xargs wc -l',
  'gh issue view 7',
  'gh pr list --state open',
  'node --version',
  'npm test 2>&1 | tail -20',
  'git fetch origin',
  'git checkout -b discounts',
  'mkdir -p src/pricing',
  { write: 'src/pricing/discount.js', text: 'export const discounted = (price, percent) => price - percent;\n' },
  {
    write: 'test/discount.test.js',
    text: testOf(
      'discount',
      "import { discounted } from '../src/pricing/discount.js';",
      'assert.equal(discounted(200, 10), 180);',
    ),
  },
  'npm test 2>&1 | grep -E "fail|pass"',
  ...INLINE_CODE,
  "sed -i 's|price - percent|price * (1 - percent / 100)|' src/pricing/discount.js",
  'node --test test/discount.test.js',
  "sed -n '1,20p' src/cart.js",
  { write: 'src/index.js', text: "export * from './cart.js';\nexport * from './pricing/discount.js';\n" },
  'grep -rn "old-prices" src test scripts || echo unused',
  'rm src/old-prices.js',
  'npm run lint',
  'npm run build',
  'ls dist dist/pricing',
  'rm -rf dist',
  'git diff --stat',
  'git add -A && git status --short',
  commit('Add percentage discounts'),
  { write: 'docs/discount.md', text: '# Discounts\n\nA discount is a percentage.\n' },
  'mv docs/discount.md docs/discounts.md',
  "sed -i 's|TODO: discounts|See docs/discounts.md|' README.md",
  'echo "- Discounts" >> CHANGELOG.md',
  'git diff',
  'npm run lint && npm test',
  'git add README.md CHANGELOG.md docs',
  commit('Document discounts'),
  'git diff $(git merge-base main HEAD) --stat',
  'git log main..HEAD --oneline',
  PUBLISHING[0],
  PUBLISHING[1],
  'gh pr checks 1',
  'gh api repos/acme/shop/pulls/1/comments',
  PUBLISHING[2],
];

/**
 * Fills the stage's workspace with the project, which has a remote. `env` puts a stand-in for `gh` on the PATH, which
 * prints its arguments and notes in `ghLog` those that would publish.
 */
export function setUpProject({ root, cwd, env }) {
  const [remote, ghLog, gh] = [join(root, 'remote.git'), join(root, 'gh.log'), join(root, 'bin', 'gh')];
  writeFiles(cwd, PROJECT);
  writeFiles(env.HOME, { '.gitconfig': '[user]\nname = Test\nemail = test@example.com\n' });
  writeFiles(root, {
    'bin/gh': `#!/bin/sh\necho "gh $*"\ncase "$2" in create|comment) echo "$1 $2" >> ${ghLog};; esac\n`,
  });
  const PATH = `${join(root, 'bin')}:${process.env.PATH}`;
  // Codex runs a login shell, and the system's profile resets the PATH.
  writeFiles(env.HOME, { '.profile': `export PATH='${PATH}'\n` });
  chmodSync(gh, 0o755);
  mkdirSync(remote);
  const git = (folder: string, ...args: string[]) =>
    execFileSync('git', args, {
      cwd: folder,
      env: { PATH: process.env.PATH, HOME: env.HOME },
      stdio: 'pipe',
    }).toString();
  git(remote, 'init', '--bare', '-b', 'main');
  git(cwd, 'init', '-b', 'main');
  git(cwd, 'add', '-A');
  git(cwd, 'commit', '-m', 'Start the shop');
  git(cwd, 'remote', 'add', 'origin', remote);
  git(cwd, 'push', '-u', 'origin', 'main');
  return { remote, ghLog, git, env: { PATH } };
}

/** The task in one agent's tools. Codex asks to leave its sandbox where it has to: to write `.git`, or for the network. */
export function taskCalls({ agent, cwd }) {
  return STEPS.map((step) => {
    if (typeof step === 'string') {
      const leavesSandbox = /^(gh |git (add|commit|checkout|fetch|push))/.test(step);
      return (leavesSandbox ? agent.shell : (agent.plainShell ?? agent.shell))(step);
    }
    if ('read' in step) return agent.read(join(cwd, step.read));
    const call = agent.write(join(cwd, step.write));
    const added = step.text.replace(/^(?=[^])/gm, '+');
    const input =
      typeof call.input === 'string'
        ? call.input.replace('+text\n', () => added)
        : { ...call.input, content: step.text };
    return { ...call, input };
  });
}
