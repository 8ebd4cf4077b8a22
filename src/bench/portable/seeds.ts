/** Rows take their seeds from below the references'. */
export const MAX_ROW_SEED = 2 ** 30;
export const HALF_SEEDS = [MAX_ROW_SEED + 1, MAX_ROW_SEED + 2] as const;
