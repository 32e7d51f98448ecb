import { fold } from './paths.js';
import { wordsOf } from './shell/options.js';

// The names are those that secret scanners (Talisman, shhgit) and GitHub's ignore templates know,
// less the ones that mostly hold no secret, such as `*.log`, `*.sql` and `settings.py`.

/** Folders that hold nothing but credentials. */
const STORES = enclosing(`.ssh .aws .gnupg .kube .oci .auth .envs .secrets .password-store .terraform.d .config/gh
  .config/gcloud .config/doctl .config/rclone .config/sops .config/github-copilot .local/share/keyrings library/keychains`);

/** Folders that hold credentials, or else code: a package that handles them, or a Python environment. */
const STORES_OR_PACKAGES = enclosing('secret secrets credential credentials .env');

const NAMES = new Set(
  wordsOf(`.netrc _netrc .npmrc .pypirc .git-credentials .gitcookies .pgpass pgpass.conf .my.cnf .mylogin.cnf .htpasswd
    htpasswd .htdigest .s3cfg .boto .dockercfg .dockerconfigjson .vault-token .terraformrc terraform.rc .flaskenv
    .sentryclirc .databrickscfg .httr-oauth .renviron .authinfo .msmtprc .esmtprc .fetchmailrc .ftpconfig .tugboat
    .remote-sync.json sftp-config.json sftp.json filezilla.xml recentservers.xml .claude.json kubeconfig rclone.conf
    key.properties keystore.properties local.settings.json token.json token.pickle oauth_creds.json logins.json key4.db
    kaggle.json acme.json .pg_service.conf .wakatime.cfg accesstokens.json secring.gpg cwallet.sso wp-config.php localsettings.php local_settings.py secret_token.rb`),
);

/** Names that are too common to count outside these folders. */
const PATHS = new Map(
  wordsOf(`.docker/config.json .m2/settings.xml .gradle/gradle.properties .bundle/config .dbt/profiles.yml
  .config/hub pnpm/auth.ini etc/shadow`).map((path) => path.split('/') as [string, string]),
);

/** Where such a name holds the texts of a login page, or only the placeholders of a Helm chart. */
const TEXTS = [
  {
    folder: /\/(?:locales?|i18n|langs?|translations|messages)\/(?:[a-z]{2}(?:[_-]\w+)?\/)?$/,
    names: /^(?:auth|secrets?)\.json$/,
  },
  { folder: /\/templates\/$/, names: /(?:^|[._-])secrets?\.ya?ml$/ },
];

const ENDINGS = new Set(
  wordsOf(`env pem key keypair p8 p12 pfx pkcs8 pkcs12 ppk jks jceks keystore keyring keychain keychain-db keytab kdb kdbx
    psafe3 agilekeychain kwallet ovpn tfstate tfvars tfplan kubeconfig netrc htpasswd pubxml publishsettings secret
    secrets credentials token`),
);

const PATTERN = new RegExp(
  [
    /^\.env|^\.dev\.vars|\.env\.|^env\.(?:local|dev|development|prod|production|staging)$/,
    /\.tf(?:state|vars)\.|^kubeconfig[.-]|^\.?vault[._-]?pass|^\.\w+_history$/,
    // SSH keys: `id_rsa.old`, `id_github`, `deploy_ed25519`. `id_ID` is the locale of Indonesia.
    /^id_(?:rsa|dsa|ecdsa|ed25519)|^id_(?!id$)[^.]*$|_(?:rsa|dsa|ecdsa|ed25519)(?:_sk|_key)?$/,
    // `secrets.yaml`, `.credentials.json`, `aws_credentials`, `db-secret.yml`, `prod.secret.exs`, `secrets-common`.
    /^\.?(?:secret|credential)s?(?:\.|-[^.]*$|$)|[._-](?:secret|credential)s?(?:\.(?:json|ya?ml|toml|ini|txt|csv|properties|exs))?$/,
    // `api_key.txt`, `.secret_key`, `db_password.txt`, `gcp-key.json`, `accessKeys.csv`.
    /(?:api|secret|private|access)[_-]?keys?(?:_base|\.(?:txt|asc|csv))?$|(?:token|passwords?|cookies|\.key)\.txt$/,
    /(?:^|[._-]|private|api)key\.json$|^(?:client_secret|service[_-]?account|gha-creds).*\.json$|firebase-adminsdk.*\.json$/,
    /^auth\.json$|^msal_token_cache|^service_principal_entries|^wg\d+\.conf$/,
  ]
    .map(({ source }) => source)
    .join('|'),
);

const SOURCE_ENDINGS = new Set(
  wordsOf(`js jsx cjs mjs ts tsx cts mts vue svelte go rs java kt scala swift m c h cc cpp hpp cs py pyi rb php ex dart lua
    zig hs fs clj ml erl groovy astro graphql proto tf css scss html svg md mdx rst adoc map snap pyc`),
);
const MANIFEST =
  /^(?:package\.json|tsconfig\.json|go\.(?:mod|sum)|cargo\.toml|pyproject\.toml|build(?:\.bazel)?|makefile)$/;

/** `.env.example` and `secrets.sample.yaml`, but not `example.key`, which may be the key of example.com. */
const TEMPLATE =
  /(?:^|[._-])(?:example|sample|template|tmpl|tpl|dist|schema)(?:\.(?:env|json|ya?ml|toml|tfvars))?$|\.d\.ts$/;
const BACKUP = /(?:\.(?:bak|backup|old|orig|save|swp|tmp)|~)$/;

/** Whether a path names a credential, or lies in a folder of them. Letter case is ignored, as some disks ignore it. */
export function isCredential(path: string): boolean {
  const trimmed = path.replace(/(?<!\/)\/+$/, '');
  const slash = trimmed.lastIndexOf('/');
  return STORES.test(fold(`/${trimmed}/`)) || credentialsIn(trimmed.slice(0, slash + 1))(trimmed.slice(slash + 1));
}

/** The same test for the files of one folder, by their names. A search needs it for thousands of them. */
export function credentialsIn(folder: string): (name: string) => boolean {
  const enclosed = fold(`/${folder}/`).replace(/\/\/$/, '/');
  if (STORES.test(enclosed)) return () => true;
  const mayBeStore = STORES_OR_PACKAGES.test(enclosed);
  const texts = mayBeStore ? undefined : TEXTS.find(({ folder }) => folder.test(enclosed))?.names;
  const here = PATHS.get(enclosed.slice(enclosed.lastIndexOf('/', enclosed.length - 2) + 1, -1));
  return (written) => {
    const name = fold(written);
    if (NAMES.has(name) || name === here) return true;
    if (isSource(name) || texts?.test(name)) return false;
    return (mayBeStore ? !MANIFEST.test(name) : isCredentialName(name)) && !TEMPLATE.test(name);
  };
}

/** Whether a name in lower case is that of source code or of its documentation. A hidden `.env.js` holds values. */
export function isSource(name: string): boolean {
  return name.lastIndexOf('.') > 0 && !name.startsWith('.') && SOURCE_ENDINGS.has(endingOf(name));
}

function isCredentialName(name: string): boolean {
  if (NAMES.has(name) || (name.includes('.') && ENDINGS.has(endingOf(name))) || PATTERN.test(name)) return true;
  return BACKUP.test(name) && isCredentialName(name.replace(BACKUP, ''));
}

function endingOf(name: string): string {
  return name.slice(name.lastIndexOf('.') + 1);
}

/** Matches a path, with a slash at each end, that has one of these folders in it. */
function enclosing(folders: string): RegExp {
  return new RegExp(`/(?:${wordsOf(folders).join('|').replaceAll('.', '\\.')})/`);
}
