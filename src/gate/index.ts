// What other features may use of the gate.
export { gateAction } from './gate-action.js';
export type { CallGuard, GuardedCall } from './call-guard.js';
export type { Gate } from './feature.js';
export type { GatedSession } from './gated-session.js';
export type { ServedTool } from './own-server.js';
export type { OwnTool } from './own-tool.js';
