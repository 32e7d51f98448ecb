// Has a command's tools trust the session's authority, beside those that they trust outside.
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import type { Environment, Job, Link } from '../layout/job.js';
import { readSettings } from '../layout/tool-settings.js';
import { CERTIFICATE_VARIABLES } from '../layout/toolchains.js';
import { statsOf } from '../paths.js';

const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;
/** Java's own for its trusted certificates. It guards nothing. */
const STORE_PASSWORD = 'changeit';

/** As PEM: Node's, the system's, and those that the user's variables and npm's settings name. */
export function trustedCertificates(env: Environment): string[] {
  const files = new Set([
    ...SYSTEM_BUNDLES,
    ...CERTIFICATE_VARIABLES.flatMap((name) => env[name] || []),
    ...npmCertificates(env),
  ]);
  const found = [...files].filter((path) => statsOf(path)).flatMap(certificatesIn);
  return [...new Map([...rootCertificates, ...found].map((pem) => [base64Of(pem), pem])).values()];
}

/** The file that the user's `.npmrc` names, which is often in the hidden home. */
export function npmCertificates({ HOME = '/' }: Environment): string[] {
  const path = /^cafile\s*=\s*"?([^"\r\n]+)/m.exec(readSettings(join(HOME, '.npmrc')))?.[1];
  return path === undefined ? [] : [path.replace(/^~(?=\/)/, () => HOME)];
}

export function writeTrust(job: Job): Link[] {
  if (job.trust === undefined) return [];
  const folder = join(job.supplies, 'trust');
  const certificates = [job.trust.certificate, ...trustedCertificates(job.env)];
  mkdirSync(folder);
  writeFileSync(join(folder, 'all.pem'), `${certificates.join('\n')}\n`);
  if (!job.trust.isOnlyForGit) writeFileSync(join(folder, 'all.jks'), javaStore(certificates));
  return [{ path: trustFolder(job), target: folder }];
}

export function trustVariables(job: Job): Record<string, string> {
  if (job.trust === undefined) return {};
  const names = job.trust.isOnlyForGit
    ? ['GIT_SSL_CAINFO']
    : [...CERTIFICATE_VARIABLES, 'DENO_CERT', 'npm_config_cafile'];
  return Object.fromEntries(names.map((name) => [name, join(trustFolder(job), 'all.pem')]));
}

export function javaTrustOptions(job: Job): string[] {
  if (job.trust === undefined || job.trust.isOnlyForGit) return [];
  const options = { Store: join(trustFolder(job), 'all.jks'), StoreType: 'JKS', StorePassword: STORE_PASSWORD };
  return Object.entries(options).map(([name, value]) => `-Djavax.net.ssl.trust${name}=${value}`);
}

/** The same for every command, or Gradle would start a new daemon for each. Seatbelt cannot add a link. */
function trustFolder({ supplies }: Job): string {
  return process.platform === 'linux' ? '/.sandbox-trust' : join(supplies, 'trust');
}

function certificatesIn(path: string): string[] {
  try {
    return readFileSync(path, 'utf8').match(CERTIFICATE) ?? [];
  } catch {
    return [];
  }
}

function base64Of(pem: string): string {
  return pem.replace(/-----[^-]+-----|\s/g, '');
}

/** The format is described in the JDK's `sun.security.provider.JavaKeyStore`. */
function javaStore(certificates: readonly string[]): Buffer {
  const number = (value: number, bytes = 4): Buffer => Buffer.from(value.toString(16).padStart(bytes * 2, '0'), 'hex');
  const text = (value: string): Buffer[] => [number(value.length, 2), Buffer.from(value)];
  const entries = certificates.flatMap((pem, index) => {
    const bytes = Buffer.from(base64Of(pem), 'base64');
    return [number(2), ...text(`${index}`), number(0, 8), ...text('X.509'), number(bytes.length), bytes];
  });
  const body = Buffer.concat([number(0xfeedfeed), number(2), number(certificates.length), ...entries]);
  const password = Buffer.from(STORE_PASSWORD, 'utf16le').swap16();
  return Buffer.concat([body, createHash('sha1').update(password).update('Mighty Aphrodite').update(body).digest()]);
}
