import { expect, it } from 'vitest';
import { Masker, Secrets } from '../../src/sandbox/secrets/mask.js';
import { loginsIn, type Secret, secretsIn } from '../../src/common/secret-values.js';
import { valuesToMask } from '../../src/sandbox/secrets/opened-values.js';

function masked(secrets: Secret[], ...chunks: (string | Buffer)[]) {
  const masker = new Masker(new Secrets().add(secrets));
  return Buffer.concat(chunks.map((chunk, index) => masker.mask(Buffer.from(chunk), index === chunks.length - 1)));
}

const pem = (label: string, body: string) => `-----BEGIN ${label}-----\n${body}\n-----END ${label}-----`;

it.each([
  ['export API_KEY="two words here"', 'export API_KEY="***"'],
  ['STRIPE=sk_live_4eC39HqLyjWDarjtT1zdp7dc', 'STRIPE=***'],
  ['DATABASE_URL=postgres://app:pässw0rd@db/app', 'DATABASE_URL=postgres://app:***@db/app'],
  ['DB_PASSWORD=postgres\nIMAGE=postgres', 'DB_PASSWORD=***\nIMAGE=postgres'],
  ['db:\n  password: hunter22!\n  host: db.example.com', 'db:\n  password: ***\n  host: db.example.com'],
  [
    '{"client_secret": "abc-def-ghi", "type": "service_account"}',
    '{"client_secret": "***", "type": "service_account"}',
  ],
  ['//registry.test/:_authToken=abc-def-ghi\nsave-exact=true', '//registry.test/:_authToken=***\nsave-exact=true'],
  ['machine git.test login dev password s3cr3t-word', 'machine git.test login dev password ***'],
  ['db:5432:app:dev:s3cr3t-word', 'db:5432:app:dev:***'],
  ['only-a-token\n', '***\n'],
  [pem('RSA PRIVATE KEY', 'AAAAAAAA\nBBBBBB=='), pem('RSA PRIVATE KEY', '***\n***')],
  [JSON.stringify({ a: pem('PRIVATE KEY', 'AAAAAAAA') }), JSON.stringify({ a: pem('PRIVATE KEY', '***') })],
])('SANDBOX-29 masks the secret in %j', (text, shown) => {
  expect(masked(secretsIn(text), text).toString()).toBe(shown);
});

it.each([
  'NODE_ENV=production\nPORT=3000\nAUTH_DOMAIN=login.example.com\nTOKEN=${CI_TOKEN}\nUSE_AUTH=true',
  'APP_NAME=my-project-2024-staging\nAPI_URL=https://api.example.com/v1/orders',
  pem('CERTIFICATE', 'MIIB0zCCAXmgAwIBAgIU4b7c9d'),
])('SANDBOX-29 finds no secret in %j', (text) => {
  expect(secretsIn(text)).toEqual([]);
});

it.each([
  ['url = https://ghp_abcdef@git.test/app', 'url = https://***@git.test/app'],
  ['url = https://x-access-token:abc-def-ghi@git.test/app', 'url = https://x-access-token:***@git.test/app'],
  ['[url "https://dev:abc-def-ghi@git.test/"]', '[url "https://dev:***@git.test/"]'],
  ['url = https://git.test/app?private_token=abc-def-ghi', 'url = https://git.test/app?private_token=***'],
  ['extraheader = AUTHORIZATION: basic eC1hY2Nlc3M=', 'extraheader = AUTHORIZATION: basic ***'],
  ['helper = "!f() { echo password=abc-def-ghi; }; f"', 'helper = "!f() { echo password=***; }; f"'],
  ...['url = ssh://git@git.test/app', '[branch "fix-a1b2c3d4e5f6a7b8"]', 'signingkey = 4BB6D45482678BE3'].map(
    (line) => [line, line],
  ),
])("SANDBOX-30 shows %j of git's config as %j", (text, shown) => {
  expect(masked(loginsIn(text), text).toString()).toBe(shown);
});

it.each([
  ["{ SMTP_PASSWORD: 'correcthorse', DB_PASS: 'abc' }", "{ SMTP_PASSWORD: '***', DB_PASS: '***' }"],
  ['correcthorse swordfish postgres', '*** *** postgres'],
  [
    '{"PGPASSWORD":"postgres","HOOK": "https://a.test/b","MODE":"dev"}',
    '{"PGPASSWORD":"***","HOOK": "***","MODE":"dev"}',
  ],
])('SANDBOX-35 shows %j from an opened file as %j', (text, shown) => {
  const file =
    'SMTP_PASSWORD=correcthorse\nDB_PASS="abc"\nDB=pg://app:swordfish@db\nPGPASSWORD=postgres\nHOOK=https://a.test/b\nMODE=dev';
  expect(masked(valuesToMask(file), text).toString()).toBe(shown);
});

it('SANDBOX-29 shows at most five bytes of a secret wherever the output is cut, and changes no other byte', () => {
  const secrets = secretsIn('A_TOKEN=0123456789\nB_TOKEN=0123456789-longer');
  const around = (text: string) => Buffer.concat([Buffer.from([0xff, 0xc3]), Buffer.from(`${text} é 0123456`)]);
  const output = around('0123456789-longer');
  for (let first = 0; first <= output.length; first++) {
    for (let second = first; second <= output.length; second++) {
      const result = masked(
        secrets,
        output.subarray(0, first),
        output.subarray(first, second),
        output.subarray(second),
      );
      const shown = Math.max(0, ...[first, second].map((cut) => cut - 2).filter((count) => count <= 5));
      expect(result, `${first} ${second}`).toEqual(around(`${'01234'.slice(0, shown)}***`));
    }
  }
});
