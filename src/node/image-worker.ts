import { readBand } from './denoise/read-band.ts';
import { bandColors, copyPart, packBand } from './denoise/write-band.ts';
import { encodeImage, readImageFile } from './image-file.ts';
import { serveTasks } from './worker-pool.ts';

const tasks = { readBand, bandColors, packBand, copyPart, encodeImage, readImageFile };
export type ImageTasks = typeof tasks;

serveTasks(tasks);
