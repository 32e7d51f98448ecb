import { join } from 'node:path';
import { expect, it } from 'vitest';
import { isolatedEnv, tempDir } from '../support/temp.js';
import { terminal } from '../support/terminal.js';

const LOGIN = `
  trap 'echo interrupted' INT
  [ -t 0 ] && [ -t 1 ] && printf 'Code for %s%s: ' "$1" "$TOKEN"
  until read -r code; do :; done
  echo "got $code"
  exit 7`;

it('PROC-5 hands its terminal to the agent, with the added arguments, Ctrl-C and the exit code', async () => {
  const env = isolatedEnv({ AGENT: join(tempDir({ agent: LOGIN }), 'agent'), TOKEN: 'hunter2' });
  const flags = '--inject a=http://127.0.0.1:1/mcp --inject-header a=Authorization:TOKEN';
  const login = terminal(`trap : INT; broker ${flags} -- sh "$AGENT" --cli`, env);
  await login.type('Code for --cli: ', '\x03');
  await login.type('interrupted', '1234\r');
  expect([await login.ended(), login.screen()]).toEqual([7, expect.stringContaining('got 1234')]);
});

it('PROC-5 stays between the two when only its input is a terminal', async () => {
  const piped = terminal('broker -- sh -c \'[ -t 0 ] || echo "[1]"\' | cat', isolatedEnv());
  await piped.ended();
  expect(piped.screen()).toContain('[1]');
});
