/** What one command is told of its session's network, as plain data. */
export interface JobNetwork {
  /** The address of the proxy, which is the only way to other hosts. */
  readonly proxy: string;
  /** The certificate of the proxy's authority, as PEM, if there are logins to add to HTTPS. */
  readonly trust: { readonly certificate: string; readonly isOnlyForGit: boolean } | undefined;
  /** The variables whose tokens the proxy adds. */
  readonly loginVariables: readonly string[];
  /** The ports of this machine that `sandbox.hosts` lists. Only Seatbelt needs to know them beforehand. */
  readonly ports: readonly number[];
  /** Which Unix sockets it may use: all that it sees, none, or those that the session's commands have made. */
  readonly unixSockets: boolean | 'own';
  /** On Linux, the folder in `/proc` whose tables list the sockets of the session's commands. */
  readonly socketTables: string | undefined;
}
