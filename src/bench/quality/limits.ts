export const MAX_FRAMES = 4096;
export const MAX_REFERENCE_SPP = 2 ** 20;
/** A clip's scored frames and their references stay in memory, at 48 bytes a pixel. */
export const MAX_SCORED_PIXELS = 2 ** 25;
/** Rows take their seeds from below the references'. */
export const MAX_ROW_SEED = 2 ** 30;
