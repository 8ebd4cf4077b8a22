export const MAX_FRAMES = 4096;
export const MAX_REFERENCE_SPP = 2 ** 20;
/** A clip's references stay in memory, at 32 bytes a pixel, and as many pixels of rows may wait for their scores. */
export const MAX_SCORED_PIXELS = 2 ** 25;
