// Every tracer integrates an albedo table, which takes a software driver most of a second if the scene has glass.
// Importing this gives all of a test file's tracers on one device the same table.
import { beforeEach, vi } from 'vitest';
import { Resources } from '../../src/gpu/resources.ts';
import { AlbedoTable } from '../../src/tracer/materials/albedo-table.ts';

const { create } = AlbedoTable;
const tables = new Map();

beforeEach(() => {
  vi.spyOn(AlbedoTable, 'create').mockImplementation(({ device }) =>
    tables.getOrInsertComputed(device, () => create(new Resources(device))),
  );
});
