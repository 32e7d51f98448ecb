import { describe, expect, it } from 'vitest';
import { LIMITS } from '../../src/policy/limits.js';
import { lines, rows, world } from './support.js';

const TYPES = 'ts js py rust:rs go java md json yaml css html'
  .split(' ')
  .map((type) => [type.split(':')[0], type.split(':').at(-1)]);

const { shell, path } = world({
  ...Object.fromEntries(TYPES.map(([, ending]) => [`work/types/.env.${ending}`, ''])),
  'work/split/.ignore': 'tls/.key\n/tls/.key\n',
  'work/split/tls.key': '',
  'work/second/.git': '',
  'work/second/.gitignore': '*.key\n',
  'work/second/tls.key': '',
  'work/app/.env': '',
  'work/app/.ssh/config': '',
  'work/app/src/a.ts': '',
  'work/app/outside-link': '-> ../../outside/file',
  'work/keys/a.ts': '',
  'work/keys/certs/tls.key': '',
  'work/typed/.env.json': '',
  'work/linked/a.ts': '',
  'work/linked/out': '-> ../../outside',
  'work/looped/in/up': '-> ..',
  'work/looped/gone': '-> none',
  'work/broken/loop': '-> loop',
  'work/twice/a/tls.key': '',
  'work/twice/.ignore': 'a\n',
  'work/twice/b': '-> a',
  'work/repo/.git/HEAD': '',
  'work/repo/.gitignore': '# certs\nnode_modules/\n/dist  \n**/*.pem\nid_rsa/\n',
  'work/repo/node_modules/x/tls.key': '',
  'work/repo/dist/tls.key': '',
  'work/repo/src/a.pem': '',
  'work/repo/.env': '',
  'work/repo/.more/anchored/dist/tls.key': '',
  'work/repo/.more/file/id_rsa': '',
  'work/repo/.more/nested/.git/HEAD': '',
  'work/repo/.more/nested/a.pem': '',
  'work/repo/.more/back/.ignore': '!a.pem\n',
  'work/repo/.more/back/deep/a.pem': '',
  'work/repo/.more/path/.gitignore': 'x/tls.key\ntls.key!\n',
  'work/repo/.more/path/tls.key': '',
  'work/plain/.gitignore': '*.key\n',
  'work/plain/tls.key': '',
  'work/fake/.git': '-> none',
  'work/fake/.gitignore': '*.key\n',
  'work/fake/tls.key': '',
  'work/garbled/.ignore': '\uFFFD\n*.key\n',
  'work/garbled/tls.key': '',
  'work/own/.rgignore': '*.key\n',
  'work/own/nested/.git/HEAD': '',
  'work/own/nested/tls.key': '',
  'work/example/.gitignore': '\uFEFF!.env.local\r\n',
  'work/example/.env.local': '',
  'work/exclude/.git/info/exclude': '!.env\n',
  'work/exclude/.env': '',
  'work/unreadable/.ignore/x': '',
  'work/unreadable/.env': '',
  'work/many/.ignore': `${'!a\n'.repeat(1001)}`,
  'work/many/.env': '',
  'work/long/.ignore': `${'a\n'.repeat(1000)}*.key\n`,
  'work/long/tls.key': '',
  'outside/file': '',
});
const verdict = (command: string, facts = {}) => shell(command, { allowReads: true, facts }).verdict;

it.each(rows`
  echo a > app/notes && rg a app ⇒ allow
  echo a >> app/.gitignore && rg a app/src ⇒ allow
  echo '!.env' > app/.ignore && rg a app ⇒ ask
  echo '!.env' | tee .rgignore; timeout 9 rg a app ⇒ ask
  cp README.md app/.ignore && rg --files app | xargs cat ⇒ ask
  rm repo/.gitignore && rg a repo ⇒ ask
  for i in 1 2; do rg a app; echo '!.env' > .ignore; done ⇒ ask
`)('READS-6 a search beside a change of the ignore files: %s is %s', (command, expected) => {
  const setup = { allowReads: true, allow: ['Edit(./**)', 'Bash(rm *)'], settings: { fileCommands: true } };
  expect(shell(command, setup).verdict).toBe(expected);
});

describe('READS-6 a recursive search', () => {
  it.each(lines`
    grep -rn a app/src
    grep a keys
    grep -r a linked
    grep -R a looped
    cd app/src && grep -r a
    grep -r --include='*.ts' a app keys
    grep -r --include='*.{ts,md}' --exclude=b.ts a keys
    grep -r --exclude='*.key' --exclude=x --include='*.ts' a keys
    grep -r --exclude-dir={x,certs} a keys
    rg a app
    rg -u a app
    rg -n -C2 --color never a linked
    rg a keys/a.ts
    rg --files keys
    ls | rg a
    ls 2>/dev/null | rg a 2>/dev/null
    rg -e '=a' app
    rg -g '*.ts' a app keys
    rg --iglob '**/*.{ts,tsx}' a keys
    rg -g 'src/*.ts' a keys
    rg -g '!certs' a keys
    rg -g '!certs/' a keys
    rg -g '!**/certs/**' a keys
    rg -g '*' -g '!*.key' a keys
    rg --hidden -g '!.env' -g '!.ssh' a app
    rg -t ts -tjs -tpy -trust -tgo -tjava -tmd -tyaml -tcss -thtml a keys typed
    rg --type json a keys app
    rg a repo
    rg a repo/src
    rg -L a looped
    rg a own
    rg a second
  `)('approves %s', (command) => {
    expect(verdict(command)).toBe('allow');
  });

  it.each(lines`
    grep -r a app
    grep --recursive a keys
    cd keys && grep -r a
    grep -r a ../outside
    grep -R a linked
    grep -R a broken
    grep -r a repo
    grep -r --include='*.ts' --include='*.KEY' a keys
    grep -r --include='*.{ts,key}' a keys
    grep -r --include='tls.ke?' a keys
    grep -r --include='[t/]ls.key' a keys
    grep -r --include='[t/x' a keys
    grep -r --exclude=x --include='*.ts' a keys
    grep -r --exclude='*.key' --include='*.key' a keys
    grep -r --exclude='*.KEY' a keys
    grep -r --exclude=certs a keys
    grep -r --exclude-dir='*.key' a keys
    grep -r --exclude-dir=x a keys
    rg a keys
    cd keys && rg a
    cd keys && rg a | cat
    cd keys && ls | rg a < /dev/null
    cd keys && ls | rg a 0< /dev/null
    cd keys && ls | rg -f -
    rg --hidden a app
    rg -. a app
    rg -uu a app
    rg -L a linked
    rg -L a twice
    rg -g '*' a app
    rg -g '.env' a app
    rg -g '.ssh/' -g config a app
    rg -g '!*.key' -g '*' a keys
    rg --iglob '*' -g '!*.key' a keys
    rg -g '!*.md' a keys
    rg -g '#' a keys
    rg -g ' ' a keys
    rg -g '!tls.key/' a keys
    rg -g '!certs/**' a keys
    rg -g '!x/**/certs' a keys
    rg -g '!cer/ts' a keys
    rg -g '!**/cer/ts' a keys
    rg -g '*.key' a keys
    rg -g '{a,{b,*.key}}' a keys
    rg -g '{a,b}{c,*}' a keys
    rg -g '{x/a,tls}.key' a keys
    rg -g='*.key' a keys
    rg -t json a typed
    rg -t ts -t json a typed
    rg -t sh a keys
    rg -u a repo
    rg --no-ignore a repo
    rg -g '*.pem' a repo
    rg a repo/node_modules
    rg a repo/.more/anchored
    rg a repo/.more/file
    rg a repo/.more/nested
    rg a repo/.more/back
    rg a repo/.more/path
    rg a plain
    rg a split
    rg -ig='*.key' a keys
    rg -g '!ce**/rts' a keys
    rg -g '{a,tls}{x,.key}' a keys
    rg -g '{a,t}ls.key' a keys
    rg -g certs/tls.key a keys
    grep -r --include='tl?.key' a keys
    grep -r --exclude-dir=cer=ts a keys
    cd keys && timeout 5 rg a
    cd keys && ls | rg a <<-E⏎E
    rg a fake
    rg a garbled
    rg a example
    rg a exclude
    rg a unreadable
    rg a many
    rg a long
  `)('leaves %s pending', (command) => {
    expect(verdict(command)).toBe('ask');
  });

  it.each([
    ['grep -r a app/src', 1],
    ['cat app/src/*', 3],
  ])('POLICY-13 gives up on too many files: %s', (command, steps) => {
    const entries = (count: number) => Array(count).fill({ name: '.a', kind: 'link' });
    const over = shell(command, { allowReads: true, facts: { list: () => entries(LIMITS.entries - steps + 1) } });
    expect(over.reason).toBe(
      'not a proven read: it looks at more than 250000 files, or at some that cannot be listed in time',
    );
    expect(verdict(command, { list: () => entries(LIMITS.entries - steps) })).toBe('allow');
  });

  it.each(['rg a app/src', 'grep -r a app/src', 'cat app/src/*', 'cat app/src/a.ts'])(
    'READS-17 stops %s at the deadline, even in a folder that is listed already',
    (command) => {
      const list = () => Array.from({ length: 1000 }, (_, index) => ({ name: `${index}.ts`, kind: 'file' }));
      expect(verdict(command, { list, isLate: () => false })).toBe('allow');
      expect(shell(command, { allowReads: true, facts: { list, isLate: () => true } }).reason).toContain('in time');
    },
  );

  it.each(TYPES)('knows that rg -t %s opens a hidden file', (type) => {
    expect(verdict(`rg -t ${type} a types`)).toBe('ask');
  });

  it('assumes the worst of a folder above that cannot be listed', () => {
    const list = (folder: string) =>
      folder === path('work/example/x') ? [{ name: '.env.local', kind: 'file' }] : undefined;
    expect(verdict('rg a example/x', { list, kindOf: () => 'directory' })).toBe('ask');
  });
});
