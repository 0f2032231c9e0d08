import type { Agent, AgentOptions, RequestOptions } from 'node:https';
import type { Duplex } from 'node:stream';
import type { ConnectionOptions } from 'node:tls';

import type { ClusterAccess } from '../../config/access.js';
import { identityOption } from '../../transport/connection/server-identity.js';
import type { Authenticator } from '../config/authenticators.js';
import { cloudSettingsOf } from '../config/cloud-tokens.js';
import { withoutProvider } from '../config/config-access.js';
import type { Cluster } from '../config/config-types.js';
import { BaseKubeConfig, type Login, serverOf } from '../config/kube-config.js';
import { accessOf, basicAuthOf, certificateOf, type Security } from '../config/security.js';
import { ownAgents } from '../http/transports.js';
import {
  type Configuration,
  createConfiguration,
  type SecurityAuthentication,
  ServerConfiguration,
} from './configuration.js';
import { FetchHeaders } from './fetch-headers.js';
import { type RequestContext, securities } from './http.js';
import {
  type ExecCredentialPluginPolicy,
  permitted,
  readKuberc,
  validateExecCredentialPluginPolicy,
} from './plugin-policy.js';

/** An instance of any API class. */
export interface ApiType {}
/** A class that `makeApiClient` can make. */
export type ApiConstructor<T extends ApiType> = new (config: Configuration) => T;

/** The TLS and keep-alive settings of a connection. */
export type ConnectOptions = ConnectionOptions & { keepAlive?: boolean; keepAliveInitialDelay?: number };
/** How to reach the current cluster: directly, or through which proxy. */
export type DispatcherOptions =
  | { type: 'proxy'; uri: string; requestTls: ConnectionOptions; connect: ConnectOptions }
  | { type: 'socks'; uri: string; requestTls: ConnectionOptions }
  | { type: 'agent'; connect: ConnectOptions }
  | { type: 'none' };

const RULES = { usesProxyVariables: false, trustsPlainHttp: false };

/** Clusters, users and contexts, and the clients for the current one. */
export class KubeConfig extends BaseKubeConfig<Cluster> implements SecurityAuthentication {
  private readonly authenticators: Authenticator[] = [];
  private policy: ExecCredentialPluginPolicy | undefined;

  makeApiClient<T extends ApiType>(apiClientType: ApiConstructor<T>): T {
    const baseServer = new ServerConfiguration(serverOf(this), {});
    const authMethods = { default: this.forOneServer('applySecurityAuthentication') };
    return new apiClientType(createConfiguration({ baseServer, authMethods }));
  }

  /**
   * Adds an authenticator. For each user that its `isAuthProvider` accepts, it replaces the exec plugin or
   * auth-provider.
   */
  addAuthenticator(authenticator: Authenticator): void {
    this.authenticators.push(authenticator);
  }

  setExecCredentialPluginPolicy(policy?: ExecCredentialPluginPolicy): void {
    validateExecCredentialPluginPolicy(policy);
    this.policy = policy;
  }

  /** Takes the policy from the kuberc file that kubectl would read, if there is one. */
  loadExecCredentialPluginPolicyFromKuberc(file?: string, _platform?: string): ExecCredentialPluginPolicy | undefined {
    const policy = readKuberc(file);
    this.policy = policy ?? this.policy;
    return policy;
  }

  getName(): string {
    return 'kubeconfig authentication';
  }

  async applySecurityAuthentication(context: RequestContext): Promise<void> {
    const security: Security = {};
    await this.authenticate(security, this.loginFor(context));
    for (const [name, value] of Object.entries(headersWithAuth(security)))
      context.setHeaderParam(name, value as string);
    securities.set(context, security);
  }

  /**
   * Adds the current context's TLS settings and credentials to the options. Unless they have the program's own `agent`,
   * they also get one with those settings and the cluster's proxy.
   */
  async applyToHTTPSOptions(options: RequestOptions | object): Promise<void> {
    const security = options as Security;
    await this.authenticate(security, this.loginFor(options), (access) => {
      if (!security.agent || ownAgents.has(security.agent)) security.agent = agentFor(access, security);
    });
  }

  /** Converts the options of `https.request` to those of node-fetch, with the current context's settings. */
  async applyToFetchOptions(
    options: RequestOptions,
  ): Promise<{ agent: Agent; headers: FetchHeaders & Record<string, string>; method: string; timeout: number }> {
    await this.applyToHTTPSOptions(options);
    const { agent, method, timeout } = options;
    return { agent, headers: new FetchHeaders(headersWithAuth(options as Security)), method, timeout } as never;
  }

  /** The options with which an undici dispatcher can reach a cluster. */
  createDispatcherOptions(cluster: Cluster | null, agentOptions: AgentOptions): DispatcherOptions {
    const { ca, cert, key, pfx, passphrase, rejectUnauthorized, servername } = agentOptions;
    const given = Object.entries({ ca, cert, key, pfx, passphrase, rejectUnauthorized, servername });
    const tls: ConnectionOptions = {
      ...Object.fromEntries(given.filter(([, value]) => value !== undefined)),
      ...identityOption(cluster?.server, servername),
    };
    const uri = cluster?.proxyUrl;
    if (uri?.startsWith('socks')) return { type: 'socks', uri, requestTls: tls };
    const connect = { ...tls, keepAlive: true };
    return uri ? { type: 'proxy', uri, requestTls: tls, connect } : { type: 'agent', connect };
  }

  private async authenticate(
    security: Security,
    { cluster, user: given }: Login,
    onGranted?: (access: ClusterAccess) => void,
  ): Promise<void> {
    const authenticator = given && this.authenticators.find((each) => each.isAuthProvider(given));
    let user =
      given && (authenticator ? { ...given, exec: undefined, authProvider: undefined } : withoutProvider(given));
    const plugin = user?.exec as { command: string } | null | undefined;
    if (plugin?.command) user = { ...user!, exec: { ...plugin, command: permitted(this.policy, plugin.command) } };
    // The command of a `gcp` or `azure` auth-provider is a credential plugin too.
    const renewer = user && cloudSettingsOf(user)?.['cmd-path'];
    if (renewer) permitted(this.policy, renewer);
    if (!authenticator) return this.secure(security, { cluster, user }, RULES, onGranted);
    // The authenticator may add a client certificate, so `onGranted` waits for it.
    let granted: ClusterAccess | undefined;
    await this.secure(security, { cluster, user }, RULES, (access) => (granted = access));
    await authenticator.applyAuthentication(given, security);
    if (granted !== undefined) onGranted?.(granted);
  }
}

function headersWithAuth(security: Security): Record<string, unknown> {
  const basic = basicAuthOf(security);
  return { ...(basic && { Authorization: basic }), ...security.headers };
}

function agentFor({ endpoint }: ClusterAccess, security: Security): object {
  const { Agent } = process.getBuiltinModule(
    endpoint.server.protocol === 'https:' ? 'node:https' : 'node:http',
  ) as typeof import('node:https');
  const { ca, cert, key, rejectUnauthorized, servername, checkServerIdentity } = security as AgentOptions;
  const given = Object.entries({ ca, cert, key, rejectUnauthorized, servername, checkServerIdentity }).filter(
    ([, value]) => value !== undefined,
  );
  const agent = new Agent(Object.fromEntries(given));
  if (endpoint.proxy !== undefined) {
    const { signal } = new AbortController();
    const route = { ...accessOf(endpoint.server, security, undefined).endpoint, isOpenToMocks: true };
    const line = { endpoint: route, certificate: certificateOf(security), closed: signal };
    agent.createConnection = (_, done?: (error: Error | null, socket: Duplex) => void): undefined => {
      const dialling = import('../../transport/connection/dial.js').then(({ dial }) =>
        dial(line, ['http/1.1'], signal),
      );
      dialling.then((socket) => done?.(null, socket.ref()), done as (error: Error) => void);
    };
  }
  ownAgents.set(agent, security);
  return agent;
}
