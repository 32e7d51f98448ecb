// Compiles src/ into dist/, copies the files that the compiler does not know, and bundles the command.
import { execFileSync } from 'node:child_process';
import { cpSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { bundle } from './bundle.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');
const typescript = dirname(createRequire(import.meta.url).resolve('typescript/package.json'));

rmSync(dist, { recursive: true, force: true });
try {
  execFileSync(process.execPath, [join(typescript, 'bin', 'tsc')], { cwd: root, stdio: 'inherit' });
} catch {
  process.exit(1);
}
cpSync(join(root, 'src'), dist, { recursive: true, filter: (path) => !/(\.ts|tsconfig\.json)$/.test(path) });
await bundle(root);
