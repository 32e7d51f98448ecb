import type { SyntaxNode } from 'unbash';
import type { Code } from '../reasons.js';

const NOT_ANALYSED = /^(?:Coproc|Select|ArithmeticFor|FileDescriptorVariable|ArrayValue)$/;
const BASH_ONLY = /^(?:AnsiCQuoted|BraceExpansion|TestCommand|ArithmeticCommand|ArithmeticExpansion)$/;
const NUMBER = /^\s*-?\d+$/;
const ARITHMETIC_TEST = /^-(?:eq|ne|lt|le|gt|ge)$/;

/** Why a piece of syntax may run a command that the tree does not show. */
export function hazardOf(node: SyntaxNode): Code | undefined {
  switch (node.type) {
    case 'Function':
      return 'defines-function';
    case 'ArithmeticWord':
      return NUMBER.test(node.value) ? undefined : 'evaluates';
    case 'Assignment':
      return node.index === undefined ? undefined : 'evaluates';
    case 'TestUnary':
      return node.operator === '-v' ? 'evaluates' : undefined;
    case 'TestBinary':
      return ARITHMETIC_TEST.test(node.operator) && !(NUMBER.test(node.left.text) && NUMBER.test(node.right.text))
        ? 'evaluates'
        : undefined;
    case 'ParameterExpansion':
      return node.prefix === '!' || !/^(?:\d+|[@*])$/.test(node.index?.text ?? '0') ? 'evaluates' : undefined;
    case 'Slice':
      return NUMBER.test(node.offset.text) && NUMBER.test(node.length?.text ?? '0') ? undefined : 'evaluates';
    case 'ArithmeticCommandExpansion':
    case 'Transform':
    case 'Unknown':
      return 'evaluates';
    case 'ExtendedGlob':
      // To zsh, `*(e:'rm a':)` and `*(+name)` run a command for each file.
      return /\((?:[^|]*(?:e\W|\+\w))/.test(node.text.slice(0, 200)) ? 'zsh-syntax' : undefined;
    case 'Default':
      return node.operator.endsWith('=') ? 'assigns-in-word' : undefined;
    case 'CommandExpansion':
      return node.script === undefined || node.text.startsWith('${') ? 'unknown-substitution' : undefined;
    case 'HereDoc':
      // Shells join continued lines before they look for the delimiter.
      return node.closing === undefined || (!node.delimiter?.quoted && node.body.text.includes('\\\n'))
        ? 'unclear-heredoc'
        : undefined;
    default:
      return NOT_ANALYSED.test(node.type) ? 'unknown-syntax' : undefined;
  }
}

/** Whether a plain `sh` reads the syntax in another way than Bash does: to it, `a &>b c` runs `c`. */
export function isBashOnly(node: SyntaxNode): boolean {
  return node.type === 'Redirect' ? node.operator.startsWith('&') : BASH_ONLY.test(node.type);
}

const TAKES_NAMES = /^(?:declare|typeset|local|export|readonly|unset|read|printf|test|\[|wait)$/;
const REBINDS = /^(?:alias|hash|enable|let|mapfile|readarray|fc|bind|compgen|complete|shopt|setopt|parallel)$/;
const REBINDING_VARIABLE = /^(?:BASH_ENV|GIT_CONFIG_(?:KEY_\d+|PARAMETERS))\+?=/;

/** The same for a command, with the `NAME=value` words in front of it. */
export function commandHazard(name: string, args: readonly string[], assignments: readonly string[]): Code | undefined {
  if (REBINDS.test(name)) return 'rebinds';
  if (TAKES_NAMES.test(name) && args.some((arg) => arg.includes('[') && /\$\(|`/.test(arg))) return 'evaluates';
  return assignments.some((text) => REBINDING_VARIABLE.test(text)) ? 'rebinding-variable' : undefined;
}
