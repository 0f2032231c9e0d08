import { existsSync, statSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { dirname, join, resolve } from 'node:path';

import type { ClusterAccess } from '../../config/access.js';
import { isInPod, podNamespace, SERVICE_ACCOUNT } from '../../config/in-cluster.js';
import { defaultKubeconfigPaths, parseDocument } from '../../config/kubeconfig/load.js';
import { ConfigError } from '../../core/errors.js';
import { accessFor, type AccessRules, withoutProvider } from './config-access.js';
import { findHomeDir, findObject, makeAbsolutePath, type Named } from './config-files.js';
import {
  type Cluster as StrictCluster,
  type ConfigOptions,
  type Context,
  exportCluster,
  exportContext,
  exportUser,
  type User,
} from './config-types.js';
import { documentIn, listsIn } from './read-lists.js';
import { grant, type Security } from './security.js';
import { readWslConfig } from './wsl-config.js';

/** A kubeconfig's cluster. `caData` is in base64. */
export type LooseCluster = Omit<StrictCluster, 'skipTLSVerify'> & { readonly skipTLSVerify?: boolean };

/**
 * How many pairs of a cluster and a user have their credentials cached, for a program that switches between contexts.
 */
const MAX_KEPT = 32;

/**
 * Marks the request of an API client with the client's `Origin`. It is a property of the request, so that it survives a
 * copy which a subclass makes.
 */
const ORIGIN = Symbol('origin');

/** The server of an API client, and the context that was current when the client was made. */
interface Origin {
  server: string | undefined;
  context: string;
}

/** The cluster and the user for one request. */
export interface Login {
  cluster: LooseCluster | null;
  user: User | null;
}

/**
 * The base of `KubeConfig` in both entry points. A program may change its lists at any time, so each request reads them
 * again.
 */
export abstract class BaseKubeConfig<Cluster extends LooseCluster = LooseCluster> {
  clusters: Cluster[] = [];
  users: User[] = [];
  contexts: Context[] = [];
  currentContext!: string;
  private readonly kept = new Map<string, ClusterAccess>();

  getContexts(): Context[] {
    return this.contexts;
  }

  getClusters(): Cluster[] {
    return this.clusters;
  }

  getUsers(): User[] {
    return this.users;
  }

  getCurrentContext(): string {
    return this.currentContext;
  }

  setCurrentContext(context: string): void {
    this.currentContext = context;
  }

  getContextObject(name: string): Context | null {
    return findObject(this.contexts, name, 'context');
  }

  getCluster(name: string): Cluster | null {
    return findObject(this.clusters, name, 'cluster');
  }

  getUser(name: string): User | null {
    return findObject(this.users, name, 'user');
  }

  getCurrentCluster(): Cluster | null {
    const context = this.getContextObject(this.currentContext);
    return context && this.getCluster(context.cluster);
  }

  getCurrentUser(): User | null {
    const context = this.getContextObject(this.currentContext);
    return context && this.getUser(context.user);
  }

  addCluster(cluster: Cluster): void {
    this.clusters = added(this.clusters, cluster, 'cluster');
  }

  addUser(user: User): void {
    this.users = added(this.users, user, 'user');
  }

  addContext(context: Context): void {
    this.contexts = added(this.contexts, context, 'context');
  }

  loadFromFile(file: string, options?: Partial<ConfigOptions>): void {
    this.loadFromOptions(listsIn(documentIn(file), options));
    this.makePathsAbsolute(resolve(dirname(file)));
  }

  loadFromString(config: string, options?: Partial<ConfigOptions>): void {
    this.loadFromOptions(listsIn(parseDocument(config, 'the kubeconfig'), options));
  }

  // oxlint-disable-next-line typescript/no-explicit-any
  loadFromOptions(options: any): void {
    const { clusters, users, contexts, currentContext } = options as this;
    Object.assign(this, { clusters, users, contexts, currentContext });
  }

  loadFromClusterAndUser(cluster: Cluster, user: User): void {
    const context = { cluster: cluster.name, user: user.name, name: 'loaded-context' };
    this.loadFromOptions({ clusters: [cluster], users: [user], contexts: [context], currentContext: context.name });
  }

  /** Uses the Pod's service account. */
  loadFromCluster(pathPrefix: string = ''): void {
    const {
      KUBERNETES_SERVICE_HOST: host,
      KUBERNETES_SERVICE_PORT: port,
      KUBERNETES_CA_FILE_PATH,
      TOKEN_FILE_PATH,
    } = process.env;
    const folder = pathPrefix + SERVICE_ACCOUNT;
    const scheme = ['80', '8080', '8001'].includes(port!) ? 'http' : 'https';
    const server = `${scheme}://${host?.includes(':') ? `[${host}]` : host}:${port}`;
    const authProvider = { name: 'tokenFile', config: { tokenFile: TOKEN_FILE_PATH ?? `${folder}/token` } };
    this.loadFromOptions({
      clusters: [
        { name: 'inCluster', caFile: KUBERNETES_CA_FILE_PATH ?? `${folder}/ca.crt`, server, skipTLSVerify: false },
      ],
      users: [{ name: 'inClusterUser', authProvider }],
      contexts: [
        { name: 'inClusterContext', cluster: 'inCluster', user: 'inClusterUser', namespace: podNamespace(folder) },
      ],
      currentContext: 'inClusterContext',
    });
  }

  /**
   * Reads the files that kubectl would; the first file to set a value wins. With no file, it uses the Pod's service
   * account.
   */
  loadFromDefault(
    options?: Partial<ConfigOptions>,
    _contextFromStartingConfig?: boolean,
    platform: string = process.platform,
  ): void {
    const isOnWindows = platform === 'win32' && !process.env['KUBECONFIG'];
    const home = isOnWindows ? findHomeDir(platform) : null;
    const paths = home ? [join(home, '.kube', 'config')] : isOnWindows ? [] : defaultKubeconfigPaths();
    const [first, ...others] = paths.filter((path) => existsSync(path));
    const ofWsl = isOnWindows && first === undefined ? readWslConfig() : undefined;
    if (first !== undefined) this.loadFromFile(first, options);
    else if (ofWsl !== undefined) {
      this.loadFromString(ofWsl.text, options);
      this.makePathsAbsolute(ofWsl.folder ?? '');
    } else if (isInPod()) this.loadFromCluster();
    else if (process.env['KUBECONFIG']) throw new ConfigError(`found no kubeconfig at ${paths.join(' or ')}`);
    else this.loadFromClusterAndUser({ name: 'cluster', server: 'http://localhost:8080' } as Cluster, { name: 'user' });

    for (const path of others) {
      const { clusters, users, contexts, currentContext } = this;
      this.loadFromFile(path, options);
      this.loadFromOptions({
        clusters: united(clusters, this.clusters),
        users: united(users, this.users),
        contexts: united(contexts, this.contexts),
        currentContext: currentContext || this.currentContext,
      });
    }
  }

  /** Adds another config's clusters, users and contexts. It throws if a name exists in both. */
  mergeConfig(config: BaseKubeConfig<Cluster>, preserveContext: boolean = false): void {
    if (!preserveContext && config.currentContext) this.currentContext = config.currentContext;
    for (const cluster of config.clusters) this.addCluster(cluster);
    for (const user of config.users) this.addUser(user);
    for (const context of config.contexts) this.addContext(context);
  }

  makePathsAbsolute(rootDirectory: string): void {
    const anchor = (entry: object, names: string[]): void => {
      const fields = entry as Record<string, string | undefined>;
      for (const name of names) if (fields[name]) fields[name] = makeAbsolutePath(rootDirectory, fields[name]);
    };
    for (const cluster of this.clusters) anchor(cluster, ['caFile']);
    for (const user of this.users) {
      anchor(user, ['certFile', 'keyFile', 'tokenFile']);
      const plugin = user.exec as { command?: string } | null | undefined;
      if (/[\\/]/.test(plugin?.command ?? '')) anchor(plugin!, ['command']);
    }
  }

  /** The kubeconfig as JSON text, which kubectl can read. */
  exportConfig(): string {
    return JSON.stringify({
      apiVersion: 'v1',
      kind: 'Config',
      clusters: this.clusters.map(exportCluster),
      users: this.users.map(exportUser),
      contexts: this.contexts.map(exportContext),
      preferences: {},
      'current-context': this.currentContext,
    });
  }

  /** Adds the current context's TLS settings and credentials to the options of `https.request` or of a WebSocket. */
  abstract applyToHTTPSOptions(options: RequestOptions): Promise<void>;

  /**
   * A view of this config for an API client, whose server is fixed when it is made. Its method `name` calls that of the
   * config itself, so a subclass's private fields work. The client follows a change of context only if the new context
   * has the same server, so that one cluster's credentials never go to another.
   */
  protected forOneServer<Name extends string>(
    this: BaseKubeConfig<Cluster> & Record<Name, (request: never) => Promise<void>>,
    name: Name,
  ): this {
    const origin: Origin = { server: this.getCurrentCluster()?.server, context: this.currentContext };
    const value = (request: object): Promise<void> => this[name](Object.assign(request, { [ORIGIN]: origin }) as never);
    return Object.create(this, { [name]: { value } }) as this;
  }

  /**
   * The current cluster and user, unless `forOneServer` has marked the request for another server. That is decided here,
   * since the context may change while a subclass's method waits.
   */
  protected loginFor(request: object): Login {
    const [origin, current] = [(request as { [ORIGIN]?: Origin })[ORIGIN], this.getCurrentCluster()];
    if (origin === undefined || current?.server === origin.server)
      return { cluster: current, user: this.getCurrentUser() };
    const context = this.getContextObject(origin.context);
    const cluster = context && this.getCluster(context.cluster);
    if (context === null || cluster?.server !== origin.server) return { cluster: null, user: null };
    return { cluster, user: this.getUser(context.user) };
  }

  /**
   * Adds a cluster's TLS settings and a user's credentials to `security`, and then calls `onGranted`. The resolved
   * settings are cached by their content, so that a credential plugin runs once for all requests.
   */
  protected async secure(
    security: Security,
    { cluster, user }: Login,
    rules: AccessRules,
    onGranted?: (access: ClusterAccess) => void,
  ): Promise<void> {
    if (cluster === null) return;
    const key = JSON.stringify([
      cluster,
      user && withoutProvider(user),
      cluster.caFile && statSync(cluster.caFile, { throwIfNoEntry: false })?.mtimeMs,
    ]);
    const access = this.kept.get(key) ?? accessFor(cluster, user ?? { name: '' }, rules);
    this.kept.delete(key);
    this.kept.set(key, access);
    if (this.kept.size > MAX_KEPT) this.kept.delete(this.kept.keys().next().value!);
    await grant(security, access, () => onGranted?.(access));
  }
}

/** The URL of the current cluster. */
export function serverOf(config: BaseKubeConfig): string {
  const cluster = config.getCurrentCluster();
  if (!cluster) throw new ConfigError('No active cluster!');
  return cluster.server.replace(/\/+$/, '');
}

function added<Entry extends Named>(list: Entry[] | undefined, entry: Entry, section: string): Entry[] {
  const entries = list ?? [];
  if (entries.some(({ name }) => name === entry.name)) throw new ConfigError(`Duplicate ${section}: ${entry.name}`);
  entries.push(entry);
  return entries;
}

function united<Entry extends Named>(first: Entry[], second: Entry[]): Entry[] {
  const names = new Set(first.map(({ name }) => name));
  return [...first, ...second.filter(({ name }) => !names.has(name))];
}
