import { isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, type Document } from 'yaml';
import { messageOf, UsageError } from '../common/errors.js';

export type Path = readonly (string | number)[];

/** A YAML or JSON text that knows on which line each of its values stands. */
export class Source {
  readonly value: unknown;
  private readonly lines = new LineCounter();
  private readonly document: Document;

  constructor(
    text: string,
    readonly file: string,
  ) {
    this.document = parseDocument(text, { lineCounter: this.lines, prettyErrors: false });
    const [fault] = [...this.document.errors, ...this.document.warnings];
    if (fault !== undefined) {
      const cause = fault.code === 'MULTIPLE_DOCS' ? 'a second document starts here' : withoutQuote(fault.message);
      throw new UsageError(`${file}:${this.lines.linePos(fault.pos[0]).line}: not valid YAML or JSON: ${cause}`);
    }
    try {
      this.value = this.document.toJS();
    } catch (error) {
      const line = text.split('\n').findIndex((each) => /(?:^|[-:[,])\s*\*/.test(each)) + 1;
      throw new UsageError(
        `${file}:${line || 1}: ${withoutQuote(messageOf(error))}; put a rule that starts with * in quotes`,
      );
    }
  }

  /** The line of a list's item, or of a map's key. */
  lineOf(path: Path): number {
    let node: unknown = this.document.contents;
    let start = node;
    for (const step of path) {
      if (isAlias(node)) node = node.resolve(this.document);
      const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
      node = isSeq(node) ? node.items[Number(step)] : pair?.value;
      start = pair?.key ?? node ?? start;
    }
    return isNode(start) && start.range ? this.lines.linePos(start.range[0]).line : 1;
  }

  fault(path: Path, cause: string): UsageError {
    return new UsageError(`${this.file}:${this.lineOf(path)}: ${cause}`);
  }
}

/** The parser ends some messages with the text that it stumbled on, which may be a password. */
function withoutQuote(message: string): string {
  return message.replace(/: .*/s, '');
}
