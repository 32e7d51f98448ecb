// What processes use, from their files in `/proc`. See proc(5).
import { readFileSync, statfsSync } from 'node:fs';
import type { Usage } from '../run/backend.js';

/** Files that are mapped do not count as memory, since the kernel can drop them. */
export function usageOf(processFolders: readonly string[], isExact: boolean): Usage {
  const sum = (file: string, fields: RegExp): number =>
    processFolders.reduce((total, folder) => total + sumOf(`${folder}/${file}`, fields), 0);
  const statuses = processFolders.map((folder) => textOf(`${folder}/status`));
  const resident = statuses.map((status) => add(status, /^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)/gm));
  // Forks share most of their pages. To count each page once takes a walk through all of them.
  const shares = (index: number): number =>
    sumOf(`${processFolders[index]}/smaps_rollup`, /^(?:Pss_Anon|Pss_Shmem|SwapPss):\s+(\d+)/gm);
  const kilobytes = resident.reduce((total, own, index) => total + ((isExact && shares(index)) || own), 0);
  return {
    processes: add(statuses.join(''), /^Threads:\s+(\d+)/gm),
    memory: kilobytes * 1024 + filesInMemory(processFolders[0]),
    written: isExact ? sum('io', /^wchar: (\d+)/gm) : 0,
  };
}

/** Each command has a `/dev/shm` of its own. */
function filesInMemory(processFolder: string | undefined): number {
  try {
    const { blocks, bfree, bsize } = statfsSync(`${processFolder}/root/dev`);
    return (blocks - bfree) * bsize;
  } catch {
    return 0;
  }
}

function sumOf(file: string, fields: RegExp): number {
  return add(textOf(file), fields);
}

function add(text: string, fields: RegExp): number {
  return [...text.matchAll(fields)].reduce((total, [, value]) => total + Number(value), 0);
}

function textOf(file: string): string {
  try {
    return readFileSync(file, 'latin1');
  } catch {
    // The process has just ended.
    return '';
  }
}
