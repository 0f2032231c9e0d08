import type { RequestOptions as HttpsOptions } from 'node:https';

import { SERVICE_ACCOUNT } from '../../config/in-cluster.js';
import { BaseKubeConfig, serverOf } from '../config/kube-config.js';
import type { Security } from '../config/security.js';
import type { Authentication } from './authentication.js';
import { CoreV1Api } from './generated/apis.js';
import type { RequestOptions } from './request-options.js';

/** An instance of any API class. */
export interface ApiType {
  // oxlint-disable-next-line typescript/no-explicit-any
  defaultHeaders: any;
  setDefaultAuthentication(config: Authentication): void;
}

type ApiConstructor<T extends ApiType> = new (server: string) => T;

const RULES = { usesProxyVariables: true, trustsPlainHttp: true };

/** Clusters, users and contexts, and the clients for the current one. */
export class KubeConfig extends BaseKubeConfig {
  makeApiClient<T extends ApiType>(apiClientType: ApiConstructor<T>): T {
    const client = new apiClientType(serverOf(this));
    client.setDefaultAuthentication(this.forOneServer('applyToRequest'));
    return client;
  }

  async applyToHTTPSOptions(options: HttpsOptions | object): Promise<void> {
    await this.secure(options as Security, this.loginFor(options), RULES);
  }

  /** Adds the current context's TLS settings and credentials to the options of the `request` package. */
  async applyToRequest(options: RequestOptions): Promise<void> {
    await this.secure(options, this.loginFor(options), RULES, ({ endpoint: { insecure, serverName } }) => {
      if (insecure) options.strictSSL = false;
      if (serverName) options.agentOptions = { ...(options.agentOptions as object), servername: serverName };
      if (typeof options.auth !== 'string') return;
      const [username, ...password] = options.auth.split(':');
      options.auth = { username, password: password.join(':') };
    });
  }
}

/** Makes a client in one step. */
export class Config {
  static SERVICEACCOUNT_ROOT: string = SERVICE_ACCOUNT;
  static SERVICEACCOUNT_CA_PATH: string = `${SERVICE_ACCOUNT}/ca.crt`;
  static SERVICEACCOUNT_TOKEN_PATH: string = `${SERVICE_ACCOUNT}/token`;
  static SERVICEACCOUNT_NAMESPACE_PATH: string = `${SERVICE_ACCOUNT}/namespace`;

  static fromFile(filename: string): CoreV1Api {
    return Config.apiFromFile(filename, CoreV1Api);
  }

  static fromCluster(): CoreV1Api {
    return Config.apiFromCluster(CoreV1Api);
  }

  static defaultClient(): CoreV1Api {
    return Config.apiFromDefaultClient(CoreV1Api);
  }

  static apiFromFile<T extends ApiType>(filename: string, apiClientType: ApiConstructor<T>): T {
    return clientAfter((config) => config.loadFromFile(filename), apiClientType);
  }

  static apiFromCluster<T extends ApiType>(apiClientType: ApiConstructor<T>): T {
    return clientAfter((config) => config.loadFromCluster(), apiClientType);
  }

  static apiFromDefaultClient<T extends ApiType>(apiClientType: ApiConstructor<T>): T {
    return clientAfter((config) => config.loadFromDefault(), apiClientType);
  }
}

function clientAfter<T extends ApiType>(load: (config: KubeConfig) => void, apiClientType: ApiConstructor<T>): T {
  const config = new KubeConfig();
  load(config);
  return config.makeApiClient(apiClientType);
}
