// The names that a Pod has and resolves.
import type { Field } from '../../field.js';
import { ipAddress } from '../../rules/addresses.js';
import {
  all,
  atMostItems,
  each,
  fields,
  oneOf,
  required,
  type Rule,
  satisfies,
  unlessEmpty,
} from '../../rules/combinators.js';
import { DNS_SUBDOMAIN, dnsLabel, dnsSubdomain } from '../../rules/formats.js';

const [MAX_NAMESERVERS, MAX_SEARCHES, MAX_SEARCH_CHARACTERS] = [3, 32, 2048];

/** Since Kubernetes 1.33, a search domain may be the root, and may have underscores, as `_tcp.example.com` does. */
function isSearchDomain({ text, subject }: Field): boolean {
  const domain = text.replace(/\.$/, '');
  if (subject.minorVersion < 33) return DNS_SUBDOMAIN.accepts(domain);
  const isPart = (part: string): boolean => /^_?[a-z\d](?:[a-z\d_-]*[a-z\d])?$/.test(part);
  return text === '.' || (domain.length <= 253 && domain.split('.').every(isPart));
}

const searches = all(
  each(satisfies(isSearchDomain, `is not ${DNS_SUBDOMAIN.description}`)),
  atMostItems(MAX_SEARCHES),
  (list) => {
    if (list.parts.map(({ text }) => text).join(' ').length > MAX_SEARCH_CHARACTERS)
      list.refuse(`may have ${MAX_SEARCH_CHARACTERS} characters in all, with a space between domains`);
  },
);

/** Takes a Pod's spec. */
export const dns: Rule = fields(
  {
    dnsPolicy: oneOf('ClusterFirst', 'ClusterFirstWithHostNet', 'Default', 'None'),
    dnsConfig: fields({
      nameservers: [each(ipAddress), atMostItems(MAX_NAMESERVERS)],
      searches,
      options: each({ name: required() }),
    }),
    hostAliases: each({ ip: required(ipAddress), hostnames: each(dnsSubdomain) }),
    hostname: unlessEmpty(dnsLabel),
    subdomain: unlessEmpty(dnsLabel),
  },
  (spec) => {
    const nameservers = spec.at('dnsConfig', 'nameservers');
    if (spec.at('dnsPolicy').text === 'None' && nameservers.isEmpty)
      nameservers.given(spec.at('dnsPolicy')).refuse('is required when dnsPolicy is None');
  },
);
