import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { basename, join } from 'node:path';
import { newTreeMark, ProcessTree } from '../../process/process-tree.js';
import type { Backend, BackendOptions } from '../run/backend.js';

/** Seatbelt has no namespaces: each command stands alone, and its processes are found by a variable that they inherit. */
export async function openMacBackend({ caches, store }: BackendOptions): Promise<Backend> {
  const kept = caches.map(({ path, source }) => ({ path, source: join(store, basename(source)) }));
  for (const { source } of kept) mkdirSync(source, { recursive: true });
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const trees = new Set<ProcessTree>();
  return {
    listener,
    caches: kept,
    isOpen: true,
    spawn({ args, env }, program, stdio) {
      const mark = newTreeMark();
      // The command's own variables are set only inside, where a `PATH` that leads into the workspace can do no harm.
      const words = ['/usr/bin/env', ...Object.entries(env).map(([name, value]) => `${name}=${value}`), ...program];
      const child = spawn('/usr/bin/sandbox-exec', [...args, ...words], {
        cwd: '/',
        env: { PATH: '/usr/bin:/bin', [mark]: '1' },
        stdio: [...stdio, 'pipe'],
        detached: true,
      });
      const tree = new ProcessTree(child, mark);
      trees.add(tree);
      return {
        child,
        verify: async () => {},
        guard: async () => {},
        usage: () => ({ processes: 0, memory: 0, written: 0 }),
        isRunning() {
          if (tree.survey().length === 0) trees.delete(tree);
          return trees.has(tree);
        },
        kill: () => tree.terminate(0, 'SIGKILL'),
      };
    },
    // Seatbelt guards a path, whichever file is there.
    renewGuards: async () => {},
    async close() {
      listener.close();
      await Promise.all([...trees].map((tree) => tree.terminate(0, 'SIGKILL')));
    },
  };
}
