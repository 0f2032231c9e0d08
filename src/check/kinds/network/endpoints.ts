// Endpoints and EndpointSlices.
import { formatIp, parseIp } from '../../../core/formats/ip.js';
import { isDnsLabel } from '../../../core/names.js';
import type { Field } from '../../field.js';
import { protocol, routableIp } from '../../rules/addresses.js';
import {
  all,
  atMostItems,
  each,
  fields,
  immutable,
  oneOf,
  required,
  type Rule,
  satisfies,
  since,
  uniqueBy,
  unlessEmpty,
  when,
} from '../../rules/combinators.js';
import { dnsLabel, dnsSubdomain, hasFormat, labelValue, qualifiedName } from '../../rules/formats.js';
import { atLeastOneOf } from '../../rules/unions.js';
import type { KindRules } from '../kind-rules.js';
import { namedPorts } from './service.js';

const addresses: Rule = each({ ip: required(routableIp), hostname: unlessEmpty(dnsLabel), nodeName: dnsSubdomain });

export const ENDPOINTS: KindRules = {
  hasQualifiedFinalizers: true,
  validate: fields({
    subsets: each(
      { addresses, notReadyAddresses: addresses, ports: namedPorts },
      atLeastOneOf('addresses', 'notReadyAddresses'),
    ),
  }),
};

const isOfType =
  (type: string) =>
  (address: Field): boolean =>
    address.root.at('addressType').text === type;

const ipOfFamily = (family: string): Rule =>
  all(
    routableIp,
    satisfies(({ text }) => (parseIp(text)?.family ?? family) === family, `is not an ${family} address`),
  );

const canonicalIp: Rule = (address) => {
  const ip = parseIp(address.text);
  if (ip?.family === 'IPv6' && formatIp(ip) !== address.text)
    address.refuseValue(`must be written ${address.isSecret ? 'in canonical form' : `as ${formatIp(ip)}`}`);
};

const domainName: Rule = hasFormat({
  accepts: (text) => {
    const name = text.replace(/\.$/, '');
    return name.length <= 253 && name.includes('.') && name.split('.').every(isDnsLabel);
  },
  description: 'a domain name in lower case, of at least two parts',
});

const hintsFor = (name: Rule): Rule =>
  all(
    atMostItems(8),
    each({ name }),
    uniqueBy((hint) => hint.at('name').text),
  );

const endpoint: Rule = fields({
  addresses: required(
    atMostItems(100),
    each(
      when(isOfType('IPv4'), ipOfFamily('IPv4')),
      when(isOfType('IPv6'), ipOfFamily('IPv6'), since(33, canonicalIp)),
      when(isOfType('FQDN'), domainName),
    ),
  ),
  hostname: dnsLabel,
  nodeName: dnsSubdomain,
  hints: fields({ forZones: hintsFor(labelValue), forNodes: since(34, hintsFor(dnsSubdomain)) }),
});

export const ENDPOINT_SLICE: KindRules = {
  hasQualifiedFinalizers: true,
  validate: fields({
    addressType: [required(oneOf('IPv4', 'IPv6', 'FQDN')), immutable],
    endpoints: [atMostItems(1000), each(endpoint)],
    ports: [
      atMostItems(20_000),
      each({ name: unlessEmpty(dnsLabel), protocol, appProtocol: qualifiedName }),
      uniqueBy((port) => port.at('name').text, 'needs a name that no other port has'),
    ],
  }),
};
