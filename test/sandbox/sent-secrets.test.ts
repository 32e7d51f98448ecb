import { describe, expect, it } from 'vitest';
import { secretsIn } from '../../src/common/secret-values.js';
import { checkSent } from '../../src/sandbox/outside/sent-secrets.js';
import { Secrets } from '../../src/sandbox/secrets/mask.js';
import { valuesToMask } from '../../src/sandbox/secrets/opened-values.js';
import { cloned } from '../policy/clone.js';
import { rows } from '../policy/support.js';

const TOKEN = 'tok-4eC39HqLyjWD';
const SETTINGS = 'NODE_ENV=development\nHOST=localhost\nAPI_URL=http://localhost:3000\nDB_PASSWORD=postgres';
const ENV = `API_TOKEN=${TOKEN}\nSTRIPE_KEY=your-key-here\n${SETTINGS}`;
const known = new Secrets().add([...secretsIn(ENV), ...valuesToMask(ENV)]);

describe('what a part sends as it starts outside', () => {
  const { path } = cloned(
    `git switch -q line; echo STRIPE_KEY=your-key-here > .env.example; git add .; git commit -qm a; git push -q
    on() { git switch -qc $1 line; }; save() { git add .; git commit -qm a; }
    on plain; printf '%s' '${SETTINGS}' >> .env.example; echo your-key-here > docs.md; save
    on deleted; echo ${TOKEN} > old.json; save; git rm -q old.json; save
    on message; git commit -q --allow-empty -m 'Use ${TOKEN}'; git tag -am ${TOKEN} v1 line
    on binary; { head -c 65480 /dev/zero; echo ${TOKEN}; } > app.bin; save
    on named; echo ${TOKEN} > ${TOKEN}.txt; save
    on shared; echo ${TOKEN} > config.json; save; git update-ref refs/remotes/other/shared HEAD
    on leak; echo ${TOKEN} > config.json; save`,
    { 'body.md': `The token is ${TOKEN}`, 'plain.md': SETTINGS },
  );

  async function start(command: string, verdict: 'allow' | 'deny' = 'deny') {
    const [name, ...args] = command.replace('TOKEN', TOKEN).split(' ');
    const asked: string[] = [];
    const sends = async (title: string, reason: string) => (asked.push(`${title}; ${reason}`), verdict);
    const program = { path: name!, args, cwd: path('work/src'), env: { HOME: path('home') } };
    const terms = { known, person: { sends }, trustedPath: process.env.PATH!, signal: new AbortController().signal };
    return { asked, refusal: await checkSent(program, terms).catch((error) => error.message) };
  }

  it.each(rows`
    git push ⇒ ˋconfig.jsonˋ
    git -C .. push -u -o a origin HEAD ⇒ ˋconfig.jsonˋ
    git push --no-verify origin plain +leak:a ⇒ ˋconfig.jsonˋ
    git push origin shared ⇒ ˋconfig.jsonˋ
    git push origin deleted ⇒ ˋold.jsonˋ
    git push origin refs/heads/del*:refs/heads/a* ⇒ ˋold.jsonˋ
    git push origin binary ⇒ ˋapp.binˋ
    git push origin named ⇒ ˋ***.txtˋ
    git push origin message ⇒ a commit
    git push origin plain --tags ⇒ a commit
    git push origin plain --follow-tags ⇒ a commit
    gh repo create a --source .. --push ⇒ ˋ.env.exampleˋ, ˋconfig.jsonˋ
    git push --all ⇒ ˋ
    gh pr create --body-file ../../body.md ⇒ ˋ../../body.mdˋ
    gh pr edit --body-file=../../body.md ⇒ ˋ../../body.mdˋ
    gh api repos/a/b/issues/1/comments -F body=@../../body.md ⇒ ˋ../../body.mdˋ
    gh pr comment --body TOKEN ⇒ its arguments
  `)('REMOTE-13 %s asks, and names %s but not the secret', async (command, place) => {
    const { asked, refusal } = await start(command!);
    expect(asked).toEqual([expect.stringContaining(`send a secret in ${place}`)]);
    expect(refusal).toContain(`it would send a secret in ${place}`);
    expect(asked + refusal).not.toContain(TOKEN);
  });

  it.each([
    'git push origin plain',
    'git push origin fix',
    'git push other shared',
    'git push origin :leak',
    'git push origin --delete leak',
    'git push -n',
    'git fetch',
    'gh pr create -F ../../plain.md --title your-key-here',
  ])('REMOTE-13 %s starts unasked', async (command) => {
    expect(await start(command)).toEqual({ asked: [], refusal: undefined });
  });

  it('REMOTE-13 a person may let it go, and a search that fails asks', async () => {
    expect(await start('git push', 'allow')).toEqual({ asked: [expect.any(String)], refusal: undefined });
    expect((await start('git -C ../../home push origin leak')).refusal).toContain('could not be searched');
  });
});
