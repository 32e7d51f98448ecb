import { type Answer, type PendingRequest, toolName } from '../../authorize/request.js';
import { type Decided, scopeOf } from '../protocol.js';
import { sessionTag, shortTitle, type Source, wholeLabel } from '../view/summary.js';

/** A request that has just ended, as the page's history shows it. */
export function decidedOf(request: PendingRequest, answer: Answer, source: Source): Decided {
  const { remembered } = answer;
  const chosen = request.options.find(({ optionId }) => optionId === answer.optionId);
  return {
    request: request.id,
    at: new Date().toISOString(),
    outcome: answer.outcome,
    by: answer.by,
    tool: toolName(request.action),
    title: shortTitle(request),
    cwd: request.cwd ?? null,
    machine: source.machine,
    sessionTag: sessionTag(request, source),
    scope: remembered?.fault === undefined ? scopeOf(chosen) : 'session',
    option: chosen && scopeOf(chosen) === 'always' ? wholeLabel(chosen.name) : undefined,
    approver: answer.approver,
    rule: answer.ruling?.rule && wholeLabel(answer.ruling.rule.text),
    remembered: remembered && {
      forSession: remembered.forSession.map(wholeLabel),
      forProject: remembered.forProject.map(wholeLabel),
      fault: remembered.fault && wholeLabel(remembered.fault),
    },
  };
}
