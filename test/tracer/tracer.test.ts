// One test file, so that the cases share a device and its compiled kernels.
import '../support/share-albedo-table.ts';
import './path-cases.ts';
import './light-cases.ts';
import './guide-cases.ts';
