/** An MCP server on the network. */
export interface NetworkTarget {
  readonly type: 'http' | 'sse';
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  /** The name under which `acp-broker login` may have stored tokens for this URL. */
  readonly loginName?: string;
}
