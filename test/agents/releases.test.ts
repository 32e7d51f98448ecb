import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { pinnedCommand, TRIED_AGENTS } from '../../src/acp/dialects/releases.js';
import { readJsonLines } from '../support/json-lines.js';
import { PINS } from './packages.js';

const TRIED = Object.values(TRIED_AGENTS).flatMap((agent) =>
  agent.releases.map((release) => ({ ...agent, ...release })),
);
const sorted = (items: string[]) => [...new Set(items)].toSorted();

it('AGENT-6 the tried releases are those that the live tests install', () => {
  const agents = PINS.filter(({ name }) => name !== 'acpx');
  expect(sorted(TRIED.map((each) => `${each.package}@${each.version}`))).toEqual(
    sorted(agents.map(({ name, version }) => `${name}@${version}`)),
  );
});

it('AGENT-6 each tried release, and no other, has been recorded under the name that it gives itself', () => {
  const folder = join(import.meta.dirname, 'recordings');
  const recorded = readdirSync(folder)
    .filter((file) => file.endsWith('.v1.jsonl'))
    .flatMap((file) => readJsonLines(join(folder, file)).flatMap(({ frame }) => frame?.result?.agentInfo ?? []));
  const named = ({ name, version }) => `${name} ${version}`;
  expect(sorted(recorded.map(named))).toEqual(sorted(TRIED.map(named)));
});

it('AGENT-6 the docs list each tried release', () => {
  const rows = readFileSync(join(import.meta.dirname, '../../docs/agents.md'), 'utf8').split('\n');
  const missing = TRIED.filter((each) => !rows.some((row) => row.includes(each.package) && row.includes(each.version)));
  expect(missing).toEqual([]);
});

it.each([
  ['claude', '24.1.0', `@agentclientprotocol/claude-agent-acp@${TRIED_AGENTS.claude.releases[0].version}`],
  ['claude', '20.19.0', '@agentclientprotocol/claude-agent-acp@0.49.0'],
  ['qwen', '20.19.0', `@qwen-code/qwen-code@${TRIED_AGENTS.qwen.releases[0].version} --acp`],
])('AGENT-6 pins %s on Node %s', (agent, node, words) => {
  expect(pinnedCommand(TRIED_AGENTS[agent], node).join(' ')).toBe(`npx -y ${words}`);
});
