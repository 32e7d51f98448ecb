import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { findProgram } from '../../src/sandbox/paths.js';
import { Collector } from '../../src/sandbox/secrets/collector.js';
import { isolatedEnv, tempDir } from '../support/temp.js';

it("SANDBOX-29 takes up a search of git's history where it ran out of time", () => {
  const top = tempDir();
  const script = `git init -q; for n in 1 2 3 4; do mkdir $n; echo API_TOKEN=k9Xq2LmV7pRw4TzB$n > $n/.env; git add .
    git -c user.name=A -c user.email=a@a.example commit -qm $n; done`;
  execFileSync('sh', ['-ec', script], { cwd: top, env: isolatedEnv() });
  // It gets through two commits in what the clock says is a minute.
  const git = findProgram('git', process.env.PATH!);
  const slow = tempDir({ git: `#!/bin/sh\ncase "$*" in *" log "*) set -- "$@" -2 ;; esac\nexec ${git} "$@"` });
  chmodSync(join(slow, 'git'), 0o755);
  let now = 0;
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => (now += 60_000));
  onTestFinished(() => clock.mockRestore());

  const collector = new Collector();
  const found = [1, 2, 3].map(() => {
    collector.readHistory({ top, gitFolder: join(top, '.git') }, slow);
    return collector.take().flatMap(({ text }) => /^k9\w+(\d)$/.exec(text)?.[1] ?? []);
  });
  expect(found).toEqual([['4', '3'], ['2'], ['1']]);
});
