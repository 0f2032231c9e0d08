// client-go's `oidc` auth-provider: an ID token in the kubeconfig, which is renewed with the refresh token beside it.
import { AbortScope } from '../../core/async/abort.js';
import { TimeoutError } from '../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../core/json/data.js';
import { proxyFromEnvironment } from '../../transport/connection/choose-proxy.js';
import { Transport } from '../../transport/transport.js';
import { caBundleOf } from '../endpoint.js';
import type { Entry } from '../kubeconfig/entry.js';
import type { LockOptions } from '../kubeconfig/lock.js';
import { bearer, type Credentials } from './credentials.js';
import { type Login, renewStoredTokens } from './oidc-store.js';
import type { Grant } from './renewed-credentials.js';

/** As with kubectl, a token counts as expired this much early. */
const MARGIN_MS = 10_000;
const PROVIDER_TIMEOUT_MS = 30_000;

interface Renewal extends LockOptions {
  refused: Credentials | undefined;
}

/**
 * Returns a valid ID token: the current one, or else one that another program has stored meanwhile, or else a new one
 * from the provider.
 */
export async function renewIdToken(login: Login, { refused, ...lockOptions }: Renewal): Promise<Grant> {
  const isGood = (candidate: Entry): boolean => {
    const grant = candidate.has('id-token') ? grantOf(candidate) : undefined;
    // A refused token that cannot be renewed is sent again, so that the error is the server's.
    const isSpent = grant?.authorization === refused?.authorization && candidate.has('refresh-token');
    return grant !== undefined && grant.expiresAt > Date.now() && !isSpent;
  };
  if (!isGood(login.current)) {
    await renewStoredTokens(login, lockOptions, async (config) => (isGood(config) ? undefined : refresh(config)));
  }
  return grantOf(login.current);
}

function grantOf(config: Entry): Grant {
  const token = config.text('id-token')!;
  const expiry = parseObject(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString())['exp'];
  if (typeof expiry !== 'number') config.fail('its id-token is not a JWT with an expiry');
  const authorization = bearer(token, (problem) => config.fail(`its id-token ${problem}`));
  return { authorization, expiresAt: expiry * 1000 - MARGIN_MS };
}

/**
 * Exchanges the refresh token for new tokens. It cannot be cancelled: once the provider has used up the refresh token,
 * losing the answer would lose the login.
 */
async function refresh(config: Entry): Promise<Record<string, string>> {
  const refreshToken =
    config.text('refresh-token') ?? config.fail('its id-token has expired, and it has no refresh-token');
  const issuer = config.text('idp-issuer-url')!.replace(/\/$/, '');
  const endpoint = (await ask(config, `${issuer}/.well-known/openid-configuration`))['token_endpoint'];
  if (typeof endpoint !== 'string') return config.fail('its idp-issuer-url names no token_endpoint');
  if (issuer.startsWith('https:') && !endpoint.startsWith('https:')) config.fail('its token_endpoint is not https');

  // RFC 6749, 2.3.1, lets a client authenticate by a header or in the form. Providers differ, so both are tried.
  const [id, secret] = [config.text('client-id')!, config.text('client-secret') ?? ''];
  const form = { grant_type: 'refresh_token', refresh_token: refreshToken };
  const authorization = `Basic ${btoa(`${encodeURIComponent(id)}:${encodeURIComponent(secret)}`)}`;
  let reply = await ask(config, endpoint, form, { authorization });
  if (reply['error'] !== undefined) {
    reply = await ask(config, endpoint, { ...form, client_id: id, ...(secret !== '' && { client_secret: secret }) });
  }
  const { id_token: idToken, refresh_token: next, error } = reply;
  if (typeof idToken !== 'string') {
    // Only the error code is shown, since `error_description` may quote the token.
    const code = typeof error === 'string' && /^[a-z_]{1,40}$/.test(error) ? ` (${error})` : '';
    return config.fail(`${new URL(endpoint).origin} gave no new id-token${code}; log in again`);
  }
  return { 'id-token': idToken, 'refresh-token': typeof next === 'string' && next !== '' ? next : refreshToken };
}

async function ask(
  config: Entry,
  address: string,
  form?: Record<string, string>,
  extraHeaders = {},
): Promise<JsonObject> {
  const server = URL.parse(address);
  if (server === null || !/^https?:$/.test(server.protocol)) return config.fail("its provider's address is not a URL");
  const scope = new AbortScope();
  const { signal } = scope;
  scope.abortAfter(PROVIDER_TIMEOUT_MS, () => new TimeoutError(`${server.origin} did not renew the id-token in time`));
  try {
    const ca = caBundleOf(config, 'idp-certificate-authority');
    const transport = new Transport({ server, ca, proxy: proxyFromEnvironment(server) }, signal);
    const headers = {
      accept: 'application/json',
      ...extraHeaders,
      ...(form && { 'content-type': 'application/x-www-form-urlencoded' }),
    };
    const body = form && new URLSearchParams(form).toString();
    const response = await transport.send({
      method: form ? 'POST' : 'GET',
      path: server.pathname + server.search,
      headers,
      body,
      signal,
    });
    const reply = parseObject(await transport.readText(response, signal));
    // RFC 6749, 5.2: the provider refuses a token or a client with 400 or 401. Some use 403.
    if (response.status >= 300 && !(form && [400, 401, 403].includes(response.status))) {
      config.fail(`${server.origin}${server.pathname} answered with status ${response.status}`);
    }
    return response.status < 300 ? reply : { error: reply['error'] ?? response.status };
  } finally {
    scope.abort();
    scope.release();
  }
}

function parseObject(text: string): JsonObject {
  try {
    const data: unknown = JSON.parse(text);
    return isJsonObject(data) ? data : {};
  } catch {
    return {};
  }
}
