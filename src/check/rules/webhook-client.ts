// How the server reaches a webhook, for admission and for a CRD's conversion.
import { parseRequestUri } from '../../core/formats/request-uri.js';
import { isDnsSubdomain } from '../../core/names.js';
import type { Field } from '../field.js';
import { portNumber } from './addresses.js';
import { all, exactlyOneOf, fields, required, type Rule, satisfies, unlessEmpty } from './combinators.js';

const servicePath: Rule = satisfies(
  ({ text }) =>
    text === '/' || (text.startsWith('/') && text.slice(1).replace(/\/$/, '').split('/').every(isDnsSubdomain)),
  'is not a path that starts with "/", and whose parts have lower-case letters, digits, "-" and "."',
);

export const webhookClientConfig: Rule = all(exactlyOneOf('service', 'url'), {
  service: fields({ namespace: required(), name: required(), port: portNumber, path: unlessEmpty(servicePath) }),
  url: checkUrl,
});

/** No message quotes the URL, which may hold a password or a token. */
function checkUrl(url: Field): void {
  if (!url.isSet) return;
  const [, address = '', query, fragment] = /^([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/s.exec(url.text)!;
  if (!/^https:\/\/[^/]/i.test(address)) url.refuse('must start with https:// and a host');
  else if (/^https:\/\/[^/]*@/i.test(address)) url.refuse('may not have a user or a password');
  else if (query || fragment) url.refuse('may not have a query or a fragment');
  else if (parseRequestUri(address) === undefined) url.refuse('is not a URL');
}
