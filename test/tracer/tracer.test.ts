// One test file, so that the cases share a device and its compiled kernels.
import './path-cases.ts';
import './light-cases.ts';
import './guide-cases.ts';
