// `forUser` asks for its client through `Client.with`, with a symbol-keyed option. A wrapper of a `Client` that passes
// its options on therefore wraps the user's client too, and one that does not is found out.
import { bearer } from '../../config/credentials/credentials.js';
import { identityHeaders } from '../../config/impersonation.js';
import type { Identity } from '../../config/options.js';
import { ConfigError, KeelsonError } from '../../core/errors.js';
import type { Client } from '../client.js';
import type { DerivedClientOptions } from '../options.js';

/** The symbol is registered, since a program may load both the ES module and the CommonJS build. */
const USER_ACCESS = Symbol.for('keelson.userAccess');

/** The `Impersonate-*` headers that name a user, or the `Authorization` value of the user's own token. */
export type UserAccess = { impersonation: Record<string, string | string[] | undefined> } | { authorization: string };

export function userAccessOf(as: string | Identity | undefined, token: unknown): UserAccess {
  if (as === undefined) {
    if (typeof token === 'string' && /^bearer /i.test(token))
      throw new ConfigError('the user\'s token starts with "Bearer "; give only what follows that in the header');
    const authorization = bearer(token, (problem) => {
      throw new ConfigError(`the user's token ${problem}, and not blank`);
    });
    return { authorization };
  }
  const name: unknown = typeof as === 'object' ? (as as Identity | null)?.user : as;
  if (typeof name !== 'string') throw new ConfigError("as must be a user's name, or an object whose user is one");
  const impersonation = identityHeaders(as);
  // HTTP drops the spaces around a header's value, so a user named "admin " would act as "admin".
  if (
    Object.values(impersonation)
      .flat()
      .some((value) => /^ | $/.test(value ?? ''))
  )
    throw new ConfigError('a name to impersonate starts or ends with a space, which the server would drop');
  return { impersonation };
}

/** The option is a function, so that the call shows that it arrived, and a wrapper that logs it prints no token. */
export function deriveForUser(kube: Client, access: UserAccess): Client {
  let hasArrived = false;
  const take = (): UserAccess => {
    hasArrived = true;
    return access;
  };
  const derived = kube.with({ [USER_ACCESS]: take } as DerivedClientOptions);
  if (hasArrived && derived !== kube) return derived;
  throw new KeelsonError(
    "the client would act as the service itself; a wrapper's with must pass on its argument, or a { ...copy } of it, and wrap the result",
  );
}

export function takeUserAccess(options: DerivedClientOptions): UserAccess | undefined {
  return (options as { [USER_ACCESS]?: () => UserAccess })[USER_ACCESS]?.();
}
