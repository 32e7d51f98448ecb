// Bundles the command. Node takes longer to load hundreds of small modules than to run them, and keeps more memory.
import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { build } from 'esbuild';

/** What a broker with a config or a gate loads as it starts. Other dependencies are loaded from `node_modules`. */
const BUNDLED = ['@exodus/bytes', '@modelcontextprotocol/client', 'diff', 'unbash', 'yaml', 'zod'];
/** The entries of threads and of helper processes. */
const STARTED_BY_PATH = /(^|\/)(worker|.*-main)\.js$/;

export async function bundle(root) {
  const dist = join(root, 'dist');
  const bin = join(dist, 'bin', 'acp-broker.cjs');
  const { dependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const external = Object.keys(dependencies).filter((name) => !BUNDLED.includes(name));
  const shared = { absWorkingDir: root, bundle: true, platform: 'node', external, metafile: true };

  // The plain relay is one small file. What it imports lazily gets its own copy of the modules that both use, so
  // `instanceof` cannot cross.
  const lazy = new Set();
  await build({
    ...shared,
    entryPoints: [join(dist, 'cli', 'main.js')],
    outfile: bin,
    format: 'cjs',
    plugins: [keepLazy(dist, lazy), keepPlace(dist, "require('node:url').pathToFileURL(__filename)")],
    banner: { js: "'use strict';" },
  });
  chmodSync(bin, 0o755);

  const esm = {
    ...shared,
    format: 'esm',
    banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
  };
  const parts = await build({
    ...esm,
    entryPoints: [...lazy].map((path) => ({ in: path, out: partName(dist, path) })),
    outdir: dirname(bin),
    splitting: true,
    plugins: [keepPlace(dist, 'import.meta.url')],
  });
  const started = readdirSync(dist, { recursive: true }).filter(
    (path) => STARTED_BY_PATH.test(path) && !path.startsWith('bin'),
  );
  const alone = await Promise.all(
    started.map((path) =>
      build({
        ...esm,
        entryPoints: [join(dist, path)],
        outfile: join(dist, path),
        allowOverwrite: true,
        plugins: [keepPlace(dist, 'import.meta.url', dirname(join(dist, path)))],
      }),
    ),
  );
  writeFileSync(join(dirname(bin), 'LICENSES.txt'), licenses(root, [parts, ...alone]));
}

function partName(dist, path) {
  return relative(dist, path).replace(/\.js$/, '').replaceAll(/[/\\]/g, '-');
}

function keepLazy(dist, found) {
  const resolve = ({ kind, path, resolveDir }) => {
    if (kind !== 'dynamic-import') return undefined;
    found.add(join(resolveDir, path));
    return { external: true, path: `./${partName(dist, join(resolveDir, path))}.js` };
  };
  return { name: 'keep-lazy', setup: ({ onResolve }) => onResolve({ filter: /^\./ }, resolve) };
}

/** A module finds its scripts and pages beside itself, so it keeps the address that it has in `dist/`. */
function keepPlace(dist, bundleUrl, folder = join(dist, 'bin')) {
  const load = ({ path }) => {
    if (!path.startsWith(dist)) return undefined;
    const url = `new URL(${JSON.stringify(relative(folder, path))}, ${bundleUrl}).href`;
    return { contents: readFileSync(path, 'utf8').replaceAll('import.meta.url', url) };
  };
  return { name: 'keep-place', setup: ({ onLoad }) => onLoad({ filter: /\.js$/ }, load) };
}

function licenses(root, builds) {
  const inputs = builds.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  const packages = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const texts = [...packages].toSorted().map((folder) => {
    const file = readdirSync(join(root, folder)).find((name) => /^licen[cs]e/i.test(name));
    return `# ${folder.replace(/.*node_modules\//, '')}\n\n${readFileSync(join(root, folder, file), 'utf8')}`;
  });
  return texts.join('\n');
}
