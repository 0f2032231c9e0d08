// The public types of `config/`. They refer to no type of Node's, so that users need no `@types/node`.
import type { JsonObject } from '../core/json/data.js';

/** Which kubeconfig to read. */
export interface KubeconfigOptions {
  /**
   * The path of one kubeconfig, or its content as an object, whose relative paths start at the working directory.
   * By default the files in `KUBECONFIG`, or else `~/.kube/config`.
   */
  kubeconfig?: string | KubeconfigData | JsonObject | undefined;
}

/** Which cluster to talk to, and as whom: by a kubeconfig, from inside a Pod, or by a bare `server`. */
export interface AccessOptions extends KubeconfigOptions {
  /** By default the kubeconfig's `current-context`. */
  context?: string | undefined;
  /**
   * Whether to use the Pod's service account. By default that happens in a Pod whose kubeconfig, if any, has no current
   * context. `directory` is where its `token`, `ca.crt` and `namespace` are, if not in the usual place.
   */
  inCluster?: boolean | { directory: string } | undefined;
  /** The API server's URL. With this, no kubeconfig is read. */
  server?: string | undefined;
  /** With `server`, a bearer token, or a function that is asked for one before each request. */
  token?: string | (() => string | Promise<string>) | undefined;
  /**
   * With `server`, the CA that signed the server's certificate, as PEM text. By default the system's CAs are trusted.
   */
  ca?: string | undefined;
  overrides?: ConfigOverrides | undefined;
  /**
   * Called with what a credential plugin writes to standard error, such as where to log in. An interactive plugin
   * writes to the terminal instead.
   */
  onPluginOutput?: ((text: string) => void) | undefined;
}

/** The content of a kubeconfig, with the keys of the file. */
export interface KubeconfigData {
  apiVersion?: string;
  kind?: string;
  'current-context'?: string;
  clusters?: readonly { name: string; cluster: object }[];
  users?: readonly { name: string; user: object }[];
  contexts?: readonly { name: string; context: { cluster: string; user?: string; namespace?: string } }[];
}

/** One context of a kubeconfig. */
export interface ContextInfo {
  name: string;
  current: boolean;
  cluster: string | undefined;
  user: string | undefined;
  namespace: string | undefined;
  /** The URL of its cluster. */
  server: string | undefined;
}

/** A user to impersonate. */
export interface Identity {
  /** Such as `jo`, or `system:serviceaccount:shop:web`. */
  user: string;
  groups?: readonly string[] | undefined;
  uid?: string | undefined;
  extra?: Readonly<Record<string, readonly string[]>> | undefined;
}

/** Settings that win over the kubeconfig's, as kubectl's flags of these names do. */
export interface ConfigOverrides {
  /** The name of a cluster in the kubeconfig, in place of the context's. */
  cluster?: string | undefined;
  /** The name of a user in the kubeconfig, in place of the context's. */
  user?: string | undefined;
  /**
   * The API server's URL, in place of the cluster's. The credentials of the kubeconfig's user are sent to this server.
   */
  server?: string | undefined;
  tlsServerName?: string | undefined;
  /** The path of a file. */
  certificateAuthority?: string | undefined;
  insecureSkipTlsVerify?: boolean | undefined;
  disableCompression?: boolean | undefined;
  token?: string | undefined;
  username?: string | undefined;
  password?: string | undefined;
  /** The path of a file. */
  clientCertificate?: string | undefined;
  /** The path of a file. */
  clientKey?: string | undefined;
  /** The user to impersonate. */
  as?: string | undefined;
  asUid?: string | undefined;
  asGroups?: readonly string[] | undefined;
}
