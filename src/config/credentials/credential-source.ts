import type { Entry } from '../kubeconfig/entry.js';
import type { OnWarning } from '../kubeconfig/warn.js';
import type { CredentialSource } from './credentials.js';
import { ExecPlugin, type ExecPluginOptions } from './exec-plugin.js';
import { RenewedCredentials } from './renewed-credentials.js';
import { StoredCredentials } from './stored-credentials.js';

interface CredentialOptions extends ExecPluginOptions {
  onWarning?: OnWarning | undefined;
  /** Called with the new `id-token` and `refresh-token` of an oidc auth-provider. */
  onRenewed?: ((tokens: Record<string, string>) => void) | undefined;
}

/** The auth-providers that kubectl has removed, and the exec plugins that replace them. */
const SUCCESSORS = new Map([
  ['gcp', 'gke-gcloud-auth-plugin'],
  ['azure', 'kubelogin'],
]);

/**
 * Chooses how a kubeconfig's user authenticates. As in kubectl, a token or password wins over an exec plugin and an
 * auth-provider, and a client certificate over an exec plugin.
 */
export function credentialSourceOf(user: Entry, cluster: Entry, options: CredentialOptions): CredentialSource {
  if (user.has('exec') && user.has('auth-provider')) user.fail('it has both an exec plugin and an auth-provider');
  const stored = new StoredCredentials(user);
  const { authorization, certificate } = stored.current();
  if (authorization !== undefined) return stored;
  if (user.has('exec') && certificate === undefined) {
    return new RenewedCredentials(new ExecPlugin(user.inner('exec'), cluster, options));
  }
  if (!user.has('auth-provider')) return stored;

  const provider = user.inner('auth-provider');
  const name = provider.text('name') ?? provider.fail('it has no name');
  if (name !== 'oidc') {
    const advice = SUCCESSORS.has(name) ? `; use the exec plugin ${SUCCESSORS.get(name)}` : '';
    provider.fail(`kubectl and keelson support only oidc, and not ${JSON.stringify(name)}${advice}`);
  }
  const config = provider.inner('config');
  for (const field of ['idp-issuer-url', 'client-id']) if (!config.has(field)) config.fail(`it has no ${field}`);
  const login = { current: config, saved: config, onRenewed: options.onRenewed };
  let lock: string | undefined;
  return new RenewedCredentials({
    get title(): string {
      return lock === undefined ? 'the oidc provider' : `the program that holds ${lock}`;
    },
    async issue(signal, refused) {
      const { renewIdToken } = await import('./oidc.js');
      const grant = await renewIdToken(login, {
        signal,
        refused,
        onLocked: (file) => (lock = file),
        onWarning: options.onWarning,
      });
      return { ...grant, certificate: stored.current().certificate };
    },
  });
}
