export const ExitStatus = {
  done: 0,
  failed: 1,
  wrongUsage: 2,
  /** Only from a child to its supervisor. */
  retryOnSoftwareDriver: 99,
} as const;
