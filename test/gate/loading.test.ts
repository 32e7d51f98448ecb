import { expect, it } from 'vitest';
import { loadedModules } from '../support/loaded.js';

const GATE_CODE = /dist\/(mcp|gate)\/|@modelcontextprotocol/;

it('GATE-23 loads the gate only for --gate', async () => {
  expect(await loadedModules(['--trust', 'kandev'], GATE_CODE)).toEqual([]);
  expect(await loadedModules(['--gate', 'kandev'], GATE_CODE)).not.toEqual([]);
});
