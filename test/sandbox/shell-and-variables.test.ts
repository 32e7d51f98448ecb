import { expect, it } from 'vitest';
import { isHarmless } from '../../src/sandbox/variables/harmless.js';
import { world } from '../policy/support.js';

const { broker } = world({});

it('PROCESS-4 passes on unasked only the variables that cannot hold a secret', () => {
  const harmless = `PORT=3000 RAILS_ENV=test CGO_ENABLED=0 NODE_OPTIONS=--max-old-space-size=4096 PGHOST=db.test EMPTY=
    DATABASE_URL=postgres://localhost:5432/shop_test VITE_TITLE=Shop`;
  const doubtful = `DATABASE_URL=postgres://me:pw@localhost/shop API=http://localhost/?key=1 HOOK=http://localhost/a1B2c3D4e5
    CARD_PIN=1234 DB_PASSWORD=test DB_PASS=dev ACCOUNT=123456789 NAME=hunter VITE_API_KEY=abc NODE_OPTIONS=--require=./x
    VITE_URL=https://me:pw@shop.test ACP_BROKER_HOOK_PORT=4321 GIT_CONFIG_COUNT=1 SSH_AUTH_SOCK=/tmp/agent`;
  const passed = (list: string) =>
    list.split(/\s+/).filter((each) => isHarmless(...(each.split(/=(.*)/, 2) as [string, string])));
  expect([passed(harmless), passed(doubtful)]).toEqual([harmless.split(/\s+/), []]);
});

const ONLY_IN_ZSH = ['noglob X', 'nocorrect X', '- X', 'repeat 2 X', '=X', 'X &!', 'if [[ -n a ]] X', 'function { X }'];

it.each([
  ['a deny rule', 'make deploy', { deny: ['Bash(make deploy)'] }],
  ['the question about discarded work', 'git reset --hard', {}],
])('PROCESS-2 lets nothing that only zsh runs get past %s', (_, command, rules) => {
  const decide = broker({ confine: true, ...rules });
  const commands = ONLY_IN_ZSH.map((form) => form.replace('X', command));
  expect(commands.filter((each) => decide(`Bash(${each})`).verdict === 'allow')).toEqual([]);
});
