/** One part of what a request would do. In a `diff`, each line starts with its sign. */
export interface Block {
  readonly kind: 'command' | 'diff' | 'text';
  readonly label: string;
  readonly text: string;
}
