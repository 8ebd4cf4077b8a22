import { readBand } from './denoise/read-band.ts';
import { bandColors, copyPart, packBand } from './denoise/write-band.ts';
import { encodeImage } from './image-file.ts';
import { serveTasks } from './worker-pool.ts';

const tasks = { readBand, bandColors, packBand, copyPart, encodeImage };
export type ImageTasks = typeof tasks;

serveTasks(tasks);
