import { callKey } from '../../common/call-key.js';
import type { Log } from '../../common/log.js';
import { endTransport } from '../../mcp/end-transport.js';
import { describeFailure } from '../../mcp/failure.js';
import { createTransport, type Target } from '../../mcp/upstream/target.js';
import { probeMs } from '../../mcp/upstream/timeouts.js';
import type { ManifestCache } from './manifest-cache.js';
import { ServerCatalog } from './server-catalog.js';

/** A catalog for each gated server, by the server's name. */
export function openCatalogs(
  targets: ReadonlyMap<string, Target>,
  shared: { cache: ManifestCache; log: Log; changed: () => void },
): Map<string, ServerCatalog> {
  const catalogs = new Map<string, ServerCatalog>();
  for (const [server, target] of targets) {
    const connector = {
      probeMs: probeMs(target.type),
      open: () => createTransport(target),
      close: endTransport,
      describe: describeFailure,
    };
    catalogs.set(server, new ServerCatalog({ ...shared, server, connector, cacheKey: cacheKey(server, target) }));
  }
  return catalogs;
}

/** Headers, variables and a URL's user stay out: only a listing that is the same for every user is cached. */
function cacheKey(server: string, target: Target): string {
  if (target.type === 'stdio') return callKey(server, target.command, target.args, target.cwd);
  const { origin, pathname, search } = new URL(target.url);
  return callKey(server, origin, pathname, search);
}
