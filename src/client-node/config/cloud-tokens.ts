// The `gcp` and `azure` auth-providers: an access token in the kubeconfig, which the command in `cmd-path` renews.
// kubectl has replaced both by exec plugins, but @kubernetes/client-node still has them.
import { bearer } from '../../config/credentials/credentials.js';
import type { Grant, Issuer } from '../../config/credentials/renewed-credentials.js';
import { ConfigError } from '../../core/errors.js';
import type { User } from './config-types.js';

type Settings = Record<string, string | undefined>;

/** The settings of a user's `gcp` or `azure` auth-provider, if the user has one. */
export function cloudSettingsOf(user: User): Settings | undefined {
  const { name, config } = (user.authProvider ?? {}) as { name?: string; config?: Settings };
  return name === 'gcp' || name === 'azure' ? (config ?? {}) : undefined;
}

/** The stored access token, unless it has expired. */
export function validCloudToken(settings: Settings): string | undefined {
  return expiryOf(settings) > Date.now() ? settings['access-token'] || undefined : undefined;
}

/** Runs `cmd-path` for a new token, which `onRenewed` is given to store. */
export function cloudIssuer(settings: Settings, onRenewed: (tokens: Settings) => void): Issuer {
  const command = settings['cmd-path'];
  if (!command) throw new ConfigError('Token is expired!');
  const fail = (problem: string): never => {
    throw new ConfigError(`Failed to refresh token: ${command} ${problem}`);
  };
  const issue = async (signal: AbortSignal): Promise<Grant> => {
    const [{ runPlugin }, { jsonPath }] = await Promise.all([
      import('../../config/credentials/run-plugin.js'),
      import('../../operations/json-path.js'),
    ]);
    const options = { env: process.env, interactive: false, onOutput: undefined, signal };
    const output = await runPlugin(command, wordsOf(settings['cmd-args'] ?? ''), options);
    if (typeof output !== 'string') return fail(output.problem);
    let reply: unknown;
    try {
      reply = JSON.parse(output);
    } catch {
      // The parser's own error would quote the output, which may hold a token.
      fail('did not print JSON');
    }
    const [token, expiry] = [
      settings['token-key'] ?? '{.access_token}',
      settings['expiry-key'] ?? '{.token_expiry}',
    ].map((path) => jsonPath(path)(reply)[0] as string | undefined);
    const authorization = bearer(token, () => fail('printed no token at its token-key'));
    const renewed = { 'access-token': token, expiry, 'expires-on': undefined };
    onRenewed(renewed);
    return { authorization, expiresAt: expiryOf(renewed) };
  };
  return { title: `the command ${command}`, issue };
}

/** A token with no readable expiry never expires. `expires-on` is in seconds. */
function expiryOf({ expiry, 'expires-on': expiresOn }: Settings): number {
  return (expiry ? new Date(expiry).getTime() : Number(expiresOn) * 1000) || Infinity;
}

/** Splits arguments at spaces outside quotes. No shell sees them, so nothing is expanded. */
function wordsOf(text: string): string[] {
  const words = text.match(/(?:'[^']*'|"[^"]*"|\S)+/g) ?? [];
  return words.map((word) => word.replace(/'([^']*)'|"([^"]*)"/g, '$1$2'));
}
