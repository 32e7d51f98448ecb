import { expect, it } from 'vitest';
import { isCredential } from '../../src/policy/credentials.js';
import { rows, world } from './support.js';

it.each(
  `.env .env.local .envrc /w/.ENV .env.js prod.env app.env.local .dev.vars .dev.vars.staging .netrc .npmrc .pypirc
  .git-credentials .pgpass .htpasswd id_rsa id_github id_rsa.old keys/id_ed25519.pub deploy_rsa ssh_host_ed25519_key a.pem
  tls.key tls.key.bak tls.key~ example.key example.com.pem store.p12 a.pfx release.jks terraform.tfstate
  terraform.tfstate.backup prod.tfvars prod.auto.tfvars.json kubeconfig service-account.json serviceAccountKey.json
  client_secret_12.json gcp-credentials.json .bash_history wp-config.php wp-config.php.bak secret secrets credential
  credentials secrets.yaml secrets.sh .credentials.json .secrets/a secrets/db.txt secret/a credential/a credentials/a
  .env/a /h/.ssh /h/.ssh/config /h/.ssh/a.ts /h/.ssh/key.example /h/.aws/config .gnupg/a .kube/config .docker/config.json
  /h/.config/gh /h/.config/gh/hosts.yml /h/.config/gcloud/a/b /h/.codex/auth.json /w/.npmrc/ secrets.ts.key
  aws_credentials .secret_key secret_key_base api_key.txt db_password.txt token.txt gcp-key.json accessKeys.csv auth.json
  .kamal/secrets-common .bundle/config playwright/.auth/user.json /h/.azure/msal_token_cache.json templates/.env
  /templates/app/config/secrets.yaml messages/k8s/secrets.yaml /lang/project/auth.json
  .env.example.local .env.counterexample`.split(/\s+/),
)('READS-16 %s is a credential', (path) => {
  expect(isCredential(path)).toBe(true);
});

it.each(
  `/ README.md env key token src/env.ts a.keys monkey src/credentials.ts secret.go secrets.py docs/secrets.md secretary.txt
  id_test.go id_generator.py id_rsa_test.go id_map.json /w/id_service/a.ts internal/secrets/store.go app.env.ts
  .env.example .env.local.sample .env.template .env.dist .env-example example.env .dev.vars.example .env.d.ts
  terraform.tfvars.example secrets.example.yaml secrets/db.example locales/en/auth.json .config/git/config
  src/credentials/package.json chart/templates/secret.yaml .docker/Dockerfile dist/credentials.js.map locale/id_ID
  .env/lib/x.py .env.schema monkey.json
  .config/ghostty/config .dockerignore x.ssh/a`.split(/\s+/),
)('READS-16 %s is not', (path) => {
  expect(isCredential(path)).toBe(false);
});

const { shell } = world({ 'work/pkg/secrets/store.go': '', 'work/pkg/id_test.go': '', 'work/ops/secrets/db': '' });

it.each(rows`
  rg x pkg ⇒ allow
  rg x pkg/secrets ⇒ allow
  ls pkg/secrets ⇒ allow
  cat pkg/secrets/db ⇒ ask
  rg x ops ⇒ ask
  ls ops/secrets ⇒ ask
`)('READS-16 tells a package called secrets from a store: %s', (command, verdict) => {
  expect(shell(command, { allowReads: true }).verdict).toBe(verdict);
});
