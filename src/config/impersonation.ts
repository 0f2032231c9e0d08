import type { JsonObject } from '../core/json/data.js';
import { toJson } from '../core/json/to-json.js';
import { checkOptions } from '../core/options.js';
import type { Headers } from '../transport/contract.js';
import { Entry } from './kubeconfig/entry.js';
import type { Identity } from './options.js';

/** The `Impersonate-*` headers for the `as`, `as-uid`, `as-groups` and `as-user-extra` of a kubeconfig's user. */
export function impersonationHeaders(user: Entry): Headers {
  const wanted: [string, (string | undefined)[]][] = [
    ['impersonate-user', [user.text('as')]],
    ['impersonate-uid', [user.text('as-uid')]],
    ['impersonate-group', user.texts('as-groups')],
    ...user.textsByName('as-user-extra').map(([key, values]): [string, string[]] => [extraHeader(key), values]),
  ];
  const headers: Headers = {};
  for (const [name, values] of wanted) {
    const given = values.filter((value) => value !== undefined);
    if (given.some((value) => /\p{Cc}/u.test(value))) user.fail('a name to impersonate holds a control character');
    // Node writes a header as Latin-1, and the server reads UTF-8.
    if (given.length > 0) headers[name] = given.map((value) => Buffer.from(value).toString('latin1'));
  }
  if (!user.has('as') && Object.keys(headers).length > 0) user.fail('to impersonate a group or uid, name a user too');
  return headers;
}

/**
 * The `Impersonate-*` headers for the `as` option. An empty name is an error, since the request would then run with the
 * caller's own rights.
 */
export function identityHeaders(as: string | Identity): Headers {
  const identity = typeof as === 'string' ? { user: as } : as;
  checkOptions('as', identity, ['user', 'groups', 'uid', 'extra']);
  const { user, groups, uid, extra } = identity;
  const fields = toJson({ as: user, 'as-groups': groups, 'as-uid': uid, 'as-user-extra': extra }) as JsonObject;
  const entry = new Entry(fields, { file: '' }, 'the as option');
  return entry.text('as')?.trim() ? impersonationHeaders(entry) : entry.fail('it names no user');
}

function extraHeader(key: string): string {
  const escaped = encodeURIComponent(key.toWellFormed()).replaceAll('(', '%28').replaceAll(')', '%29');
  return `impersonate-extra-${escaped.toLowerCase()}`;
}
