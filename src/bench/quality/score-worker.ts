import { parentPort, workerData } from 'node:worker_threads';
import { scoreFrames } from './score-frames.ts';

parentPort?.postMessage(scoreFrames(workerData));
