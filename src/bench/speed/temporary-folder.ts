import { mkdtempSync, rmSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const FOLDER_NAME = /^steadylight-speed-(\d+)-\w+$/;

/** It is removed when the process exits, or by `removeAbandonedFolders` if that is killed outright. */
export function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), `steadylight-speed-${process.pid}-`));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A generated scene can take hundreds of megabytes. Folders that belong to other users stay. */
export async function removeAbandonedFolders(): Promise<void> {
  for (const name of await readdir(tmpdir()).catch(() => [])) {
    const owner = FOLDER_NAME.exec(name)?.[1];
    if (owner && hasEnded(Number(owner))) await rm(join(tmpdir(), name), { recursive: true }).catch(() => {});
  }
}

function hasEnded(processId: number): boolean {
  try {
    // Signal 0 only asks whether the process exists.
    return !process.kill(processId, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}
