import type { Identity } from '../config/options.js';
import { KeelsonError } from '../core/errors.js';
import { checkOptions } from '../core/options.js';
import type { Client } from './client.js';
import { deriveForUser, userAccessOf } from './requests/user-access.js';

/** Whom `forUser` acts for: a user that the service impersonates, or the holder of a bearer token. */
export type UserOptions = { as: string | Identity; token?: undefined } | { token: string; as?: undefined };

/**
 * A client that has one user's rights and never the service's own. It shares the service's discovery, is cheap enough
 * to make for each request, and needs no closing. A missing or blank identity is an error.
 *
 * With `token`, the client sends none of the service's credentials and none of its impersonation.
 *
 * @example
 * const { items } = await forUser(kube, { token }).list(Pod);
 * await forUser(kube, { as: { user: 'jo', groups: ['dev'] } }).get(Secret, { name });
 */
export function forUser(kube: Client, user: UserOptions): Client {
  checkOptions('forUser', user, ['as', 'token']);
  if ((user.as === undefined) === (user.token === undefined))
    throw new KeelsonError('forUser needs exactly one of as and token');
  return deriveForUser(kube, userAccessOf(user.as, user.token));
}
