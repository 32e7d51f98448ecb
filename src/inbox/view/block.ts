/** One part of what a request would do. In a `diff`, each line starts with its sign. */
export interface Block {
  readonly kind: 'command' | 'diff' | 'text';
  readonly label: string;
  readonly text: string;
}

/** A block in both of its forms: `text` is exact, and `masked` has dots in place of its secrets. */
export interface MaskableBlock extends Block {
  readonly masked: string;
}

export function block(kind: Block['kind'], label: string, text: string, mask = (same: string) => same): MaskableBlock {
  return { kind, label, text, masked: mask(text) };
}
