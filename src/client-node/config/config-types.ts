// A kubeconfig's clusters, users and contexts, with the property names of @kubernetes/client-node.
/* oxlint-disable typescript/no-explicit-any */
import { readFileSync } from 'node:fs';

import { ConfigError } from '../../core/errors.js';

/** What to do about an entry that lacks a name or a server. */
export const ActionOnInvalid = { THROW: 'throw', FILTER: 'filter' } as const;
export type ActionOnInvalid = (typeof ActionOnInvalid)[keyof typeof ActionOnInvalid];

/** Whether an entry that is not valid fails the loading, or is left out. */
export interface ConfigOptions {
  onInvalidEntry: ActionOnInvalid;
}

/** A kubeconfig's cluster. `caData` is in base64. */
export interface Cluster {
  readonly name: string;
  readonly server: string;
  readonly caData?: string;
  caFile?: string;
  readonly tlsServerName?: string;
  readonly skipTLSVerify: boolean;
  readonly proxyUrl?: string;
  readonly disableCompression?: boolean;
  readonly extensions?: readonly object[];
}

/** A kubeconfig's user. `certData` and `keyData` are in base64. */
export interface User {
  readonly name: string;
  readonly certData?: string;
  certFile?: string;
  readonly keyData?: string;
  keyFile?: string;
  readonly token?: string;
  tokenFile?: string;
  readonly username?: string;
  readonly password?: string;
  readonly exec?: any;
  readonly authProvider?: any;
  readonly impersonateUser?: string;
  readonly impersonateUid?: string;
  readonly impersonateGroups?: readonly string[];
  readonly impersonateExtra?: Readonly<Record<string, readonly string[]>>;
}

/** A kubeconfig's context, which names a cluster and a user. */
export interface Context {
  readonly name: string;
  readonly cluster: string;
  readonly user: string;
  readonly namespace?: string;
}

type Fields = Record<string, unknown>;

/** For each property, its key in a kubeconfig file. */
const KEYS = {
  cluster: {
    server: 'server',
    caData: 'certificate-authority-data',
    caFile: 'certificate-authority',
    skipTLSVerify: 'insecure-skip-tls-verify',
    tlsServerName: 'tls-server-name',
    proxyUrl: 'proxy-url',
    disableCompression: 'disable-compression',
    extensions: 'extensions',
  },
  user: {
    certData: 'client-certificate-data',
    certFile: 'client-certificate',
    keyData: 'client-key-data',
    keyFile: 'client-key',
    token: 'token',
    tokenFile: 'tokenFile',
    username: 'username',
    password: 'password',
    exec: 'exec',
    authProvider: 'auth-provider',
    impersonateUser: 'as',
    impersonateUid: 'as-uid',
    impersonateGroups: 'as-groups',
    impersonateExtra: 'as-user-extra',
  },
  context: { cluster: 'cluster', user: 'user', namespace: 'namespace' },
};
const REQUIRED = { cluster: 'server', user: undefined, context: 'cluster' };

function entriesIn(section: keyof typeof KEYS, list: unknown, options: Partial<ConfigOptions> = {}): Fields[] {
  return (Array.isArray(list) ? (list as (Fields | null)[]) : []).flatMap((item, index) => {
    const [inner, required] = [item?.[section] as Fields | null | undefined, REQUIRED[section]];
    const missing = !item?.['name']
      ? 'name'
      : required && (!inner ? section : !inner[required] && `${section}.${required}`);
    if (missing && options.onInvalidEntry === 'filter') return [];
    if (missing) throw new ConfigError(`${section}s[${index}].${missing} is missing`);
    // @kubernetes/client-node reads only `token-file`, and kubectl only `tokenFile`. Both are accepted.
    const fields: Fields = { tokenFile: inner?.['token-file'], token: textOf(inner?.['token-file']), ...inner };
    return { name: item!['name'], ...given(Object.entries(KEYS[section]).map(([name, key]) => [name, fields[key]])) };
  });
}

/** Programs expect the text of a `token-file` in `token`. A file that cannot be read fails the first request instead. */
function textOf(file: unknown): string | undefined {
  try {
    return typeof file === 'string' ? readFileSync(file, 'utf8') : undefined;
  } catch {
    return undefined;
  }
}

function exported(section: keyof typeof KEYS, entry: { name: string }): Fields {
  const fields = Object.entries(KEYS[section]).map(([name, key]): [string, unknown] => [key, (entry as Fields)[name]]);
  return { name: entry.name, [section]: given(fields) };
}

function given(fields: [string, unknown][]): Fields {
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined && value !== null));
}

/** Reads the `clusters` of a kubeconfig. */
export function newClusters(list: any, options?: Partial<ConfigOptions>): Cluster[] {
  return (entriesIn('cluster', list, options) as unknown as Cluster[]).map((cluster) => {
    return {
      ...cluster,
      server: String(cluster.server).replace(/\/$/, ''),
      skipTLSVerify: cluster.skipTLSVerify === true,
    };
  });
}

/** Reads the `users` of a kubeconfig. */
export function newUsers(list: any, options?: Partial<ConfigOptions>): User[] {
  return entriesIn('user', list, options) as unknown as User[];
}

/** Reads the `contexts` of a kubeconfig. */
export function newContexts(list: any, options?: Partial<ConfigOptions>): Context[] {
  return entriesIn('context', list, options) as unknown as Context[];
}

/** A cluster as a file holds it. */
export const exportCluster = (cluster: Omit<Cluster, 'skipTLSVerify'>): any => exported('cluster', cluster);
/** A user as a file holds it. */
export const exportUser = (user: User): any => exported('user', user);
/** A context as a file holds it. */
export const exportContext = (context: Context): any => exported('context', context);
