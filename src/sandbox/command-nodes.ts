import { parse } from 'unbash';
import { at } from '../common/json.js';

/** Visits the syntax node of each simple command in a script, those in substitutions included. */
export function forEachCommand(script: string, visit: (node: unknown) => void): void {
  // The syntax tree works out the parts of a word on demand, and turning it into JSON visits them all.
  JSON.stringify(parse(script), (_key, node: unknown) => {
    if (at(node, 'type') === 'Command') visit(node);
    return node;
  });
}
