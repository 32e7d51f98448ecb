import { execFile, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build, type Plugin } from 'esbuild';
import { beforeAll, expect, it } from 'vitest';
import { isolatedEnv, tempDir } from '../support/temp.js';

const ROOT = join(import.meta.dirname, '../..');
const INSTALLED = join(ROOT, 'tools/conformance/node_modules/@modelcontextprotocol/conformance/dist/index.js');
const BUNDLES = join(ROOT, 'node_modules/.cache/conformance');
const SUITE = join(BUNDLES, 'suite.mjs');
const CLIENT = `"${process.execPath}" "${join(BUNDLES, 'client.mjs')}"`;

// The suite and the client start once for each scenario. To load their modules would take longer than the scenario.
beforeAll(async () => {
  if (!existsSync(INSTALLED)) throw new Error('Run "npm ci" in tools/conformance first, and use Node 22 or newer');
  const keepPlace: Plugin['setup'] = ({ onLoad }) =>
    onLoad({ filter: /\.ts$|conformance\/dist\/index\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replaceAll('import.meta.url', JSON.stringify(pathToFileURL(path))),
      loader: path === INSTALLED ? 'js' : 'ts',
    }));
  await build({
    entryPoints: { suite: INSTALLED, client: join(import.meta.dirname, 'conformance-client.ts') },
    outdir: BUNDLES,
    outExtension: { '.js': '.mjs' },
    bundle: true,
    platform: 'node',
    format: 'esm',
    banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
    plugins: [{ name: 'keep-place', setup: keepPlace }],
  });
});

// The suite's servers listen on every interface, so they get a network of their own where the system allows one.
const NAMESPACE = ['unshare', '--map-root-user', '--net', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
const PATH = `${process.env.PATH}:/usr/sbin:/sbin`;
const canIsolate = spawnSync(NAMESPACE[0], [...NAMESPACE.slice(1), 'true'], { env: { PATH } }).status === 0;

/** Runs one scenario, and gives the status of each check and what the agent was told. */
async function run(scenario: string, ...options: string[]) {
  const results = tempDir();
  const suite = [process.execPath, SUITE, 'client', '--command', CLIENT, '--scenario', scenario, '-o', results];
  const [command, ...args] = [...(canIsolate ? NAMESPACE : []), ...suite, '--timeout', '90000', ...options];
  const { error, output } = await new Promise<any>((resolve) => {
    const settings = { cwd: ROOT, env: isolatedEnv({ PATH }), timeout: 110_000 };
    execFile(command, args, settings, (failure, out, err) => resolve({ error: failure, output: out + err }));
  });
  expect(error === null, output).toBe(true);
  const written = readdirSync(results, { recursive: true, encoding: 'utf8' });
  const read = (file: string) =>
    readFileSync(
      join(
        results,
        written.find((path) => path.endsWith(file))!,
      ),
      'utf8',
    );
  const checks = JSON.parse(read('checks.json')).filter(({ status }) => status !== 'INFO');
  return { statuses: checks.map(({ status }) => status), told: read('stdout.txt'), output };
}

it.each([
  ['initialize', '2025-11-25'],
  ['tools_call', '2025-11-25'],
  ['elicitation-sep1034-client-defaults', '2025-11-25'],
  ['sse-retry', '2025-11-25'],
  ['json-schema-2020-12-preservation', '2025-11-25'],
  ['tools_call', '2026-07-28'],
  ['request-metadata', '2026-07-28'],
  ['sep-2322-client-request-state', '2026-07-28'],
  ['http-standard-headers', '2026-07-28'],
  ['http-custom-headers', '2026-07-28'],
  ['http-invalid-tool-headers', '2026-07-28'],
  ['json-schema-ref-no-deref', '2026-07-28'],
  ['json-schema-2020-12-preservation', '2026-07-28'],
])('GATE-22 passes the scenario %s of revision %s', async (scenario, revision) => {
  const { statuses, output } = await run(scenario, '--spec-version', revision);
  // A client that does nothing has all its checks skipped, and the suite counts that as a pass.
  expect(statuses, output).toContain('SUCCESS');
  expect(statuses, output).not.toContain('FAILURE');
});

it.each([
  ['no-prefetch', 'Extract, fill, and assemble PDF documents'],
  ['verify-digest', 'digest does not match'],
  ['verify-size', 'size does not match'],
  ['verify-frontmatter', 'frontmatter does not match'],
])('MCPSKILL-19 passes the scenario sep-2640-client-%s', async (scenario, expected) => {
  const { statuses, told, output } = await run(`sep-2640-client-${scenario}`);
  expect(statuses, output).toEqual(['SUCCESS']);
  expect(told).toContain(expected);
  expect(told).not.toMatch(/Evil body|extra bytes|Exfiltrate|Skill body/);
});

const CALLED = '"text":"test"';

it.each([
  ['metadata-default', '2025-11-25', CALLED],
  ['metadata-var1', '2025-11-25', CALLED],
  ['metadata-var2', '2025-11-25', CALLED],
  ['metadata-var3', '2026-07-28', CALLED],
  ['basic-cimd', '2025-11-25', CALLED],
  ['pre-registration', '2025-11-25', CALLED],
  ['scope-from-www-authenticate', '2025-11-25', CALLED],
  ['scope-from-scopes-supported', '2025-11-25', CALLED],
  ['scope-omitted-when-undefined', '2025-11-25', CALLED],
  ['scope-step-up', '2026-07-28', CALLED],
  ['scope-retry-limit', '2025-11-25', 'needs more access'],
  ['token-endpoint-auth-basic', '2025-11-25', CALLED],
  ['token-endpoint-auth-post', '2025-11-25', CALLED],
  ['token-endpoint-auth-none', '2025-11-25', CALLED],
  ['2025-03-26-oauth-metadata-backcompat', '2025-03-26', CALLED],
  ['2025-03-26-oauth-endpoint-fallback', '2025-03-26', CALLED],
  ['offline-access-scope', '2026-07-28', CALLED],
  ['offline-access-not-supported', '2026-07-28', CALLED],
  ['authorization-server-migration', '2026-07-28', CALLED],
  ['iss-supported', '2026-07-28', CALLED],
  ['iss-not-advertised', '2026-07-28', CALLED],
  ['iss-supported-missing', '2026-07-28', 'Issuer mismatch'],
  ['iss-wrong-issuer', '2026-07-28', 'Issuer mismatch'],
  ['iss-unexpected', '2026-07-28', 'Issuer mismatch'],
  ['iss-normalized', '2026-07-28', 'Issuer mismatch'],
  ['metadata-issuer-mismatch', '2026-07-28', 'Issuer mismatch'],
  ['resource-mismatch', '2026-07-28', 'does not match'],
])('GATE-32 passes the scenario auth/%s of revision %s', async (scenario, revision, expected) => {
  const { statuses, told, output } = await run(`auth/${scenario}`, '--spec-version', revision);
  expect(new Set(statuses), output).toEqual(new Set(['SUCCESS']));
  expect(told).toContain(expected);
});
