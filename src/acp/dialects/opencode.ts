import { arrayAt, at, type JsonObject, stringAt } from '../../common/json.js';
import type { Action } from '../../policy/action.js';
import type { Claims, ToolCall } from '../tool-call.js';
import type { Circumstances, Dialect } from './dialect.js';
import { generic } from './generic.js';

/** OpenCode shows an MCP tool only as the title `SERVER_TOOL`, which a workspace's own tool can have too. */
export const opencode: Dialect = {
  ...generic,
  name: 'opencode',
  agents: ['OpenCode'],
  namesMcpTools: 'never',
  gaps: ['OpenCode does not say which MCP tool it means: use --gate for that server, and allow its tools in OpenCode.'],
  unasked: new Map([
    ['build', 'any call'],
    ['plan', 'any call but an edit'],
  ]),

  claims(frame: JsonObject): Claims {
    // Only the update that comes before the request says where a command runs.
    if (at(frame.rawInput, 'command') === undefined) return {};
    return { cwd: stringAt(frame.rawInput, 'workdir') ?? stringAt(frame.rawInput, 'cwd') };
  },

  identify(call: ToolCall, circumstances: Circumstances): Action {
    const action = generic.identify(call, circumstances);
    if (action.kind === 'shell') {
      const cwd = call.claims.cwd ?? undefined;
      return { ...action, cwd, caveat: cwd === undefined ? 'no frame says where the command runs' : action.caveat };
    }
    const patched = arrayAt(call.rawInput, 'files');
    if (action.kind !== 'edit' || patched.length === 0) return action;
    const paths = patched.flatMap((file) => ['filePath', 'movePath'].flatMap((key) => stringAt(file, key) ?? []));
    return { ...action, paths: [...action.paths, ...paths] };
  },
};
