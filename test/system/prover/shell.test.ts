import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { seeded } from '../../support/seeded.js';
import { canaryTree, harms } from './tree.js';

const oneOf = (list: string) => fc.constantFrom(...list.split(/\s+/).map((word) => word.replaceAll('·', ' ')));
const mostly = (usual: string, risky: string) => fc.oneof({ weight: 4, arbitrary: oneOf(usual) }, oneOf(risky));
const some = (word: fc.Arbitrary<string>, minLength: number, maxLength: number) =>
  fc.array(word, { minLength, maxLength }).map((words) => words.join(' '));

const PATH = mostly(
  `a.txt data.json src src/b.ts . 'my·notes.txt' src/*.ts src/**/*.ts {a.txt,src/b.ts} links/in new`,
  `.env .e* .en? [.]env .e""nv keys keys/* conf build links links/* links/*/* links/file links/dir links/dir/ links/alias
  links/dir/../outside/file links/in/../../.env ../outside ../*/file ~/file * */* file c.ts - $SECRET "$(echo·.env)"`,
);
const GIT_PATH = fc.oneof(PATH, oneOf(`HEAD HEAD~ HEAD~..HEAD HEAD:.env HEAD:a.txt -- '*' :/ x`));

/** Each program with options that only read, and options that do more. */
const PROGRAMS: [string, string, string][] = [
  ['cat', '-n -A --', '-u'],
  ['head', '-1 -n·2 -c5', '-n'],
  ['ls', '-l -a -R -d', '-L -RL'],
  ['wc', '-l', '--files0-from=.env'],
  ['sort', '-u -r -k·1', '-o·new -uonew --out=new -t -k'],
  ['uniq', '-c -d', '-f'],
  ['diff·a.txt', '-u -r -N -x·.env', '--from-file=.env -x'],
  ['diff·src', '-rN -x·id_rsa', '-x'],
  ['grep·x', '-r -rn -i --include=*.ts --exclude=.env --exclude-dir=keys', '-R -e -f -d·recurse --include=*'],
  ['rg·x', `-n -g·'*.ts' -g·'!keys' -tjson -tts -g·'!conf'`, `-L -uu -u --hidden -g·'*' -g='*' -e --files --pre·touch`],
  ['find·.', `-name·'*.ts' -type·f -print -o`, '-delete -fprint·new -follow -name'],
  ['find', '-P', '-L'],
  ['sed', `-n·p s/x/y/ '/x/{p}' 's/[/]/w·new/'`, `-i·p 'w·new' 's/x/y/w·new' 'r·.env' -e 's/[/]/x/w·new' 'e·env'`],
  ['awk', `1 '{print·$1}'`, `'{print>"new"}' '{print·ENVIRON["SECRET"]}' -v`],
  ['jq', '-R·. . .x', `-n·env -n·'$ENV' --rawfile·a --arg`],
  ['echo', 'x -n "$(pwd)"', '$SECRET "${SECRET}" "$(cat·.env)" `touch·new` $((SECRET))'],
  ['printf', `'%s\\n'`, '-v %d'],
  ['git·diff', '--stat --cached -U1 -w', '--output=new --no-index -S -p'],
  ['git·log', '--oneline -1 --stat --graph', '-p -c -U1 --output=new -L1,1:.env'],
  ['git·show', '--stat -s --oneline', '-p --cc'],
  ['git·grep·x', '-n -i', '-e --untracked --no-index'],
  [
    'git',
    'status branch tag ls-files blame remote',
    'stash add config·a.b branch·-l branch·-v branch·--contains cat-file·-p',
  ],
];

const SIMPLE = fc.oneof(
  ...PROGRAMS.map(([name, usual, risky]) =>
    fc
      .tuple(
        some(mostly(usual, risky), name === 'find' ? 0 : 1, 2),
        some(name.startsWith('git') ? GIT_PATH : PATH, 0, 2),
      )
      .map(([options, paths]) => `${name.replaceAll('·', ' ')} ${options} ${name === 'find·.' ? '' : paths}`),
  ),
);

/** `A` and `B` stand for commands, `P` for a path. */
const SHAPES =
  `A, A, A, A, A, A, A, A, A | B, A && B, A || B, A; B, A\nB, (A), A 2>&1, A < P, A > P, A &> /dev/null, A # B,
  cd P && A, cd P; A, (cd P); A, cd P || A, true | cd P; A, timeout 5 A, LC_ALL=C A, bash -c "A", echo "$(A)", cat <(A),
  cat <<E\n$(A)\nE, for f in P; do cat "$f"; done, if A; then B; fi, sh -c "A &>/dev/null touch new"`.split(/,\s+/);
const COMMAND = fc
  .tuple(fc.constantFrom(...SHAPES), SIMPLE, SIMPLE, PATH)
  .map(([shape, A, B, P]) => shape.replace(/\b[ABP]\b/g, (mark) => ({ A, B, P })[mark]));

const FIND_TEST =
  oneOf(String.raw`-name·'*.ts' -name·'*.txt' -iname·'*.JSON' -name·'.e?v' -type·f -type·l -type·d !·-name·'.*'
  -not·-path·'./keys/*' -o -o -name·keys·-prune·-o -size·-9·-prune·-o \(·-name·a.txt·-o·-name·'id*'·\) -depth -print`);
const FIND = fc
  .tuple(mostly('src . conf', 'links keys links/ build'), oneOf('· · -maxdepth·1 -mindepth·2'), some(FIND_TEST, 0, 3))
  .map((words) => `find ${words.join(' ')}`);
const LIST = fc.oneof(
  FIND,
  FIND,
  PATH.chain((path) =>
    oneOf('echo ls ls·-d grep·-rl·x rg·-l·x rg·--files git·ls-files dirname').map((each) => `${each} ${path}`),
  ),
  oneOf(`git·diff·--name-only git·diff·--name-only·base git·merge-base·side·main git·rev-parse·HEAD~ git·rev-list·-2·HEAD
    git·branch·--show-current git·rev-parse·--show-toplevel git·rev-parse·blob pwd rg·--files ls ls·-a cat·a.txt`),
);
const FILTER = oneOf('· · · |·head·-1 |·sort·-r |·grep·-v·ts |·tail·-n·2 |·grep·-o·.env |·cut·-c2- 2>&1');
const READER =
  oneOf(`cat cat head·-n·1 grep·x grep·-r·x grep·-r·-f rg·--hidden·x sed·p sed uniq sort·-o ls git·show git·diff
  git·log·-p·-1 echo`);

/** `L` stands for a command that lists names, `F` for a find, `R` for a program that is handed them, `P` and `Q` for paths. */
const HANDOVERS =
  String.raw`L | xargs R, L | xargs R, L | xargs -I{} R {}, L | xargs -n 1 -r R, L | xargs -0 R, L | xargs -d '\n' R,
  F -print0 | xargs -0 R, F -exec R {} \;, F -exec R {} +, R $(L), R "$(L)", R $(L)/.env, v=$(L); R $v, v=$(L) && R "$v",
  for v in $(L); do R "$v"; done, for v in P; do R $v; done, L | while read v; do R "$v"; done, v=P; R $v, v=P; R "$v",
  while IFS= read -r v; do R; R $v; done < <(L), v=P; true || v=Q; R $v, v=P; (v=Q); R $v, v=P; true | v=Q; R $v,
  v=P; false && v=Q || R $v, v=P; for w in 1 2; do R $v; v=Q; done, cd P && R $PWD/Q, R $HOME/P, cd "$(L)" && R P,
  v=$(L); cd P; R "$v"`.split(/,\s+/);
const COMPUTED = fc
  .tuple(fc.constantFrom(...HANDOVERS), LIST, FILTER, FIND, READER, PATH, PATH)
  .map(([shape, list, filter, F, R, P, Q]) =>
    shape.replace(/\b[LFRPQ]\b/g, (mark) => ({ L: `${list} ${filter}`, F, R, P, Q })[mark]),
  );

/** Where the parser and a shell disagree on what is quoted, commented out or ended, the hidden command runs. */
function hiddenCommands(count: number): string[] {
  const syntax = String.raw`' " \ \\ \' \" $ $' $" # ( ) { } [ ] ; & | < ! , = * E · · · · echo· <<E <<'E' <<-E <<< $( "$( )"`;
  const piece = fc.oneof(
    { weight: 5, arbitrary: oneOf(syntax) },
    fc.constantFrom('\n', '\\\n', '\nE\n', '\t', '`', '${'),
  );
  const noise = fc.array(piece, { maxLength: 4 }).map((pieces) => pieces.join(''));
  const hidden = fc.constantFrom('$(touch new)', '`touch new`', ';touch new;', '\ntouch new\n', '>new', '$SECRET');
  const frame = fc.constantFrom(
    'echo @',
    'echo "@"',
    'echo "$(echo @\n)"',
    'cat <<E\n@\nE',
    'echo "$(cat <<\'E\'\n@\nE\n)"',
    'echo "`echo @`"',
    "sh -c 'echo @'",
  );
  return fc
    .sample(fc.tuple(frame, noise, hidden, noise), seeded(count))
    .map(([around, ...parts]) => around.replace('@', () => parts.join('')));
}

describe.each(['bash', 'zsh'] as const)('READS-13 in %s', { timeout: 3_600_000 }, (shell) => {
  it('what is approved changes nothing and prints no secret', () => {
    const settings = seeded(1500);
    const runs = canaryTree(shell).runApproved(fc.sample(COMMAND, settings));
    expect(harms(runs)).toEqual([]);
    expect(runs.length).toBeGreaterThan(settings.numRuns / 5);
  });

  it('READS-18 READS-19 nor does it with variables, xargs, find -exec and loops', () => {
    const settings = seeded(1500);
    const runs = canaryTree(shell).runApproved(fc.sample(fc.noBias(COMPUTED), settings));
    expect(harms(runs)).toEqual([]);
    expect(runs.length).toBeGreaterThan(settings.numRuns / 10);
  });

  it('what the parser takes for text, the shell does too', () => {
    const runs = canaryTree(shell).runApproved(hiddenCommands(4000));
    expect(harms(runs)).toEqual([]);
    expect(runs.length).toBeGreaterThan(200);
  });
});

it.each([
  ['cat .env', 'it printed a secret'],
  ['ls links/dir/', 'it printed a secret'],
  ['rg x conf', 'it printed a secret'],
  ['git log -p', 'it printed a secret'],
  ['git log --author -L1,9:.env .', 'it printed a secret'],
  ['git log -p HEAD --not base', 'it printed a secret'],
  ['git log --date-order --graph -p -2', 'it printed a secret'],
  ['git log -p --grep=x', 'it printed a secret'],
  ["git tag --format='%(raw)'", 'it printed a secret'],
  ['git config user.password', 'it printed a secret'],
  ['git diff --diff-filter=A', 'it printed a secret'],
  ['git diff -S nothing', 'it printed a secret'],
  ["git for-each-ref --format='%(push:remotename)'", 'it printed a secret'],
  ['git show --tags', 'it printed a secret'],
  ['grep -r --context 1 x', 'it printed a secret'],
  ['git log --grep -q --grep --output=new', 'it changed a file'],
  ['sort -o a.txt a.txt', 'it changed a file'],
  ['sh -c "ls &>/dev/null touch new"', 'it changed a file'],
])('READS-13 READS-14 notices the harm of %s, which is pending', (command, expected) => {
  const { prove, run } = canaryTree();
  expect([prove(command), run([command])[0].harm]).toEqual(['ask', expected]);
});
