// A hidden file is covered with a device, which loaders such as Vite's pass over and watchers can watch. Some commands
// need a plain file there.
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Job } from '../layout/job.js';
import { plainNpmrc } from '../layout/registry-settings.js';
import { readSettings } from '../layout/tool-settings.js';
import { statsOf } from '../paths.js';
import type { Withheld } from './needs.js';

type StandIn = [file: string, copy: string];

/** Of two for one file, the later one holds. */
export function standIns({ supplies }: Job, { named, blanks, openable }: Withheld): StandIn[] {
  const cover = (files: readonly string[], name: string, text: string, mode = 0o644): StandIn[] => {
    if (files.length > 0) writeFileSync(join(supplies, name), text, { mode });
    return files.map((file) => [file, join(supplies, name)]);
  };
  const npmrcs = openable.filter((file) => basename(file) === '.npmrc');
  const spelledOut = named.filter((file) => statsOf(file)?.isFile());
  return [
    ...cover(blanks, 'blank', ''),
    // `test -f` and `test -s` hold for this one. A command has no capability to open it, even as root.
    ...cover(spelledOut, 'unreadable', 'hidden by the sandbox\n', 0),
    ...npmrcs.flatMap((file, index) => cover([file], `npmrc-${index}`, `${plainNpmrc(readSettings(file))}\n`)),
  ];
}
