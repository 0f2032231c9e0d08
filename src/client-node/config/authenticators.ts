// The authenticators of @kubernetes/client-node, for programs that build their own config class from them. Each adds
// what a `KubeConfig` would for the same user.
import type { CredentialSource } from '../../config/credentials/credentials.js';
import { credentialsFor, withoutProvider } from './config-access.js';
import type { User } from './config-types.js';
import { credentialsNow, type Security } from './security.js';

/** A way to add a user's credentials to a request. */
export interface Authenticator {
  isAuthProvider(user: User): boolean;
  // oxlint-disable-next-line typescript/no-explicit-any
  applyAuthentication(user: User, opts: any): Promise<void>;
}

type Provider = { name?: string; config?: Record<string, unknown> };

const providerOf = (user: User | null): Provider => (user?.authProvider ?? {}) as Provider;

/** The base of the built-in authenticators. It keeps each user's credentials until they expire. */
export abstract class BaseAuthenticator implements Authenticator {
  readonly #sources = new Map<string, { settings: string; source: CredentialSource }>();

  abstract isAuthProvider(user: User): boolean;

  /** Sets the `Authorization` header, or `cert` and `key`. For a user of another authenticator it does nothing. */
  async applyAuthentication(user: User, opts: object): Promise<void> {
    if (!this.isAuthProvider(user)) return;
    const settings = JSON.stringify(withoutProvider(user));
    const known = this.#sources.get(user.name);
    const source = known?.settings === settings ? known.source : credentialsFor(user);
    this.#sources.set(user.name, { settings, source });
    const { authorization, certificate } = await credentialsNow(source);
    if (certificate) Object.assign(opts, { cert: String(certificate.cert), key: String(certificate.key) });
    if (authorization) ((opts as Security).headers ??= {})['Authorization'] = authorization;
  }
}

/** Runs a user's credential plugin. */
export class ExecAuth extends BaseAuthenticator {
  isAuthProvider(user: User): boolean {
    const { name, config } = providerOf(user);
    return Boolean(user?.exec ?? config?.['exec']) || name === 'exec';
  }
}

/** Reads a token from the auth-provider's `tokenFile`, and again each minute. */
export class FileAuth extends BaseAuthenticator {
  isAuthProvider(user: User): boolean {
    return Boolean(providerOf(user).config?.['tokenFile']);
  }
}

/** Uses the token of a `gcp` auth-provider, and renews it by the command in `cmd-path`. */
export class GoogleCloudPlatformAuth extends BaseAuthenticator {
  isAuthProvider(user: User): boolean {
    return providerOf(user).name === 'gcp';
  }
}

/** Uses the token of an `azure` auth-provider, and renews it by the command in `cmd-path`. */
export class AzureAuth extends BaseAuthenticator {
  isAuthProvider(user: User): boolean {
    return providerOf(user).name === 'azure';
  }
}

/** Uses the ID token of an `oidc` auth-provider, and renews it with the refresh token. */
export class OpenIDConnectAuth extends BaseAuthenticator {
  isAuthProvider(user: User): boolean {
    return providerOf(user).name === 'oidc';
  }
}
