// The public types of this folder, which name none of Node's.

/** Settings that win over the kubeconfig's, as kubectl's flags of these names do. */
export interface ConfigOverrides {
  /** The name of a cluster in the kubeconfig, in place of the context's. */
  cluster?: string | undefined;
  /** The name of a user in the kubeconfig, in place of the context's. */
  user?: string | undefined;
  /** With this, no kubeconfig is needed. If there is one, its user's credentials go to this server. */
  server?: string | undefined;
  tlsServerName?: string | undefined;
  /** The path of a file. */
  certificateAuthority?: string | undefined;
  insecureSkipTlsVerify?: boolean | undefined;
  token?: string | undefined;
  /** The path of a file. */
  clientCertificate?: string | undefined;
  /** The path of a file. */
  clientKey?: string | undefined;
  /** The user to impersonate. */
  as?: string | undefined;
  asUid?: string | undefined;
  asGroups?: readonly string[] | undefined;
}
