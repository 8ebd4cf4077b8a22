import type { ImageTasks } from './image-worker.ts';
import { packagePath } from './package-path.ts';
import { WorkerPool } from './worker-pool.ts';

export type ImagePool = WorkerPool<ImageTasks>;

/** Lends threads that decode and encode images. They start only when a task needs them. */
export async function withImagePool<T>(use: (pool: ImagePool) => Promise<T>): Promise<T> {
  const pool: ImagePool = new WorkerPool(packagePath('dist/node/image-worker.js'));
  try {
    return await use(pool);
  } finally {
    await pool.close();
  }
}
