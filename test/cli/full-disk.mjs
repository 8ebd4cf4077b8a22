// Loaded before the command line: each file takes its first bytes, and then the disk is full.
import fs from 'node:fs';

fs.write = fs.writev = (descriptor, ...rest) => {
  fs.writeSync(descriptor, 'first bytes');
  rest.at(-1)(Object.assign(new Error('no space left on device'), { code: 'ENOSPC' }));
};
