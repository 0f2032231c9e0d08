// Services. Whether an address, an IP family or a node port is to be had depends on the cluster, and is not judged.
import { parseIp } from '../../../core/formats/ip.js';
import type { Field } from '../../field.js';
import { CIDR, ipAddress, portNumber, portNumberOrName, protocol, routableIp } from '../../rules/addresses.js';
import {
  all,
  atMostItems,
  between,
  defaultsTo,
  each,
  fields,
  oneOf,
  refuseRepeats,
  required,
  type Rule,
  satisfies,
  since,
  unique,
  unlessEmpty,
  when,
} from '../../rules/combinators.js';
import { DNS_1035_LABEL, DNS_SUBDOMAIN, dnsLabel, hasFormat, qualifiedName } from '../../rules/formats.js';
import { labels } from '../../rules/metadata.js';
import type { KindRules } from '../kind-rules.js';
import {
  clusterIpOf,
  hasHealthCheck,
  hasNodePorts,
  isExternal,
  isExternalName,
  isLoadBalancer,
} from './service-types.js';
import { carryOverAllocations, checkServiceUpdate, isStillAllocated } from './service-update.js';

const SOURCE_RANGES = 'service.beta.kubernetes.io/load-balancer-source-ranges';
const TOPOLOGY_MODE = 'service.kubernetes.io/topology-mode';
const TOPOLOGY_HINTS = 'service.kubernetes.io/topology-aware-hints';

/** The rules for the ports of a Service, or of a subset of Endpoints. */
export const namedPorts: Rule = all(
  each({
    name: unlessEmpty(dnsLabel),
    port: required(portNumber),
    protocol: unlessEmpty(protocol),
    appProtocol: qualifiedName,
  }),
  ({ parts }) => {
    for (const port of parts.length > 1 ? parts : [])
      if (port.at('name').isEmpty)
        port
          .at('name')
          .given(...parts.slice(0, 2), parts.at(-1)!)
          .refuse('is required when there is more than one port');
  },
);

/** Refuses a field that does not fit the Service's type, and otherwise runs the rules. */
function onlyIf(fits: (spec: Field) => boolean, condition: string, ...rules: readonly Rule[]): Rule {
  const rule = all(...rules);
  return (field) => {
    if (fits(field.root.at('spec'))) rule(field);
    else if (field.isSet && !isStillAllocated(field, fits))
      field.given(field.root.at('spec', 'type')).refuse(`may only be set when ${condition}`);
  };
}

const forLoadBalancer = (...rules: readonly Rule[]): Rule => onlyIf(isLoadBalancer, 'type is LoadBalancer', ...rules);
const withClusterIp = (...rules: readonly Rule[]): Rule =>
  onlyIf((spec) => !isExternalName(spec), 'type is not ExternalName', ...rules);

const isSourceRange = (text: string): boolean => CIDR.accepts(text.trim());
const clusterIp: Rule = when(({ text }) => text !== 'None', ipAddress);
const trafficPolicy: Rule = oneOf('Cluster', 'Local');

const nodePort: Rule = onlyIf(
  // The server overlooks a node port on an ExternalName Service.
  (spec) => spec.at('type').text !== 'ClusterIP',
  'type is NodePort or LoadBalancer',
  when(({ root }) => hasNodePorts(root.at('spec')), warnOutsideDefaultRange),
);

const serviceSpec: Rule = fields(
  {
    type: oneOf('ClusterIP', 'NodePort', 'LoadBalancer', 'ExternalName'),
    selector: labels,
    ports: [
      namedPorts,
      each({ targetPort: unlessEmpty(portNumberOrName), nodePort: unlessEmpty(nodePort) }),
      unique('name'),
      checkRepeatedPorts,
    ],
    sessionAffinity: unlessEmpty(oneOf('None', 'ClientIP')),
    clusterIP: unlessEmpty(withClusterIp(clusterIp)),
    clusterIPs: unlessEmpty(withClusterIp(atMostItems(2), each(clusterIp), checkClusterIps)),
    ipFamilies: unlessEmpty(withClusterIp(each(oneOf('IPv4', 'IPv6')), unique())),
    ipFamilyPolicy: withClusterIp(oneOf('SingleStack', 'PreferDualStack', 'RequireDualStack')),
    internalTrafficPolicy: trafficPolicy,
    externalIPs: each(routableIp),
    loadBalancerSourceRanges: unlessEmpty(forLoadBalancer(each(hasFormat({ ...CIDR, accepts: isSourceRange })))),
    loadBalancerClass: forLoadBalancer(qualifiedName),
    allocateLoadBalancerNodePorts: forLoadBalancer(),
    externalTrafficPolicy: unlessEmpty(
      onlyIf(isExternal, 'type is NodePort or LoadBalancer, or a ClusterIP Service has externalIPs', trafficPolicy),
    ),
    healthCheckNodePort: unlessEmpty(
      onlyIf(
        hasHealthCheck,
        'type is LoadBalancer and externalTrafficPolicy is Local',
        portNumber,
        warnOutsideDefaultRange,
      ),
    ),
    trafficDistribution: since(31, (field) => {
      const newer = field.subject.minorVersion >= 34 ? ['PreferSameZone', 'PreferSameNode'] : [];
      oneOf('PreferClose', ...newer)(field);
    }),
  },
  when(isExternalName, {
    externalName: required(
      hasFormat({ ...DNS_SUBDOMAIN, accepts: (text) => DNS_SUBDOMAIN.accepts(text.replace(/\.$/, '')) }),
    ),
  }),
  when((field) => !isExternalName(field), checkHeadless, checkFamilies),
  when((field) => field.at('sessionAffinity').text === 'ClientIP', {
    sessionAffinityConfig: fields({ clientIP: fields({ timeoutSeconds: between(1, 86_400) }) }),
  }),
  checkServiceUpdate,
);

export const SERVICE: KindRules = {
  name: DNS_1035_LABEL,
  hasQualifiedFinalizers: true,
  defaults: fields({
    spec: fields({ type: defaultsTo('ClusterIP'), ports: each({ protocol: defaultsTo('TCP') }) }, carryOverAllocations),
  }),
  validate: fields({ spec: serviceSpec }, checkAnnotations),
};

function checkRepeatedPorts({ parts }: Field): void {
  for (const key of ['port', 'nodePort'])
    refuseRepeats(parts, key, 'is in the list twice with the same protocol', ['protocol']);
}

/** The range is a flag of the API server's, and only a real write tests it: a server dry run passes any number. */
function warnOutsideDefaultRange(port: Field): void {
  if (port.number < 30_000 || port.number > 32_767)
    port.refuse(
      `${port.quoted} is not from 30000 to 32767, and is refused unless the cluster has another range of node ports`,
      'node-port-range',
    );
}

function checkHeadless(spec: Field): void {
  const address = clusterIpOf(spec);
  if (address.text === 'None' && hasNodePorts(spec))
    address.given(spec.at('type')).refuse(`may not be None when type is ${spec.at('type').text}`);
  if (address.text !== 'None' && spec.at('ports').isEmpty)
    spec
      .at('ports')
      .given(address, spec.at('type'))
      .refuse('is required, unless clusterIP is None or type is ExternalName');
}

function checkClusterIps(addresses: Field): void {
  const [first, second] = [addresses.at(0), addresses.at(1)];
  const single = addresses.parent!.at('clusterIP');
  // An update takes a missing clusterIP from the stored Service.
  if (single.isEmpty ? addresses.old === undefined : single.text !== first.text)
    first.given(single).refuse('must be the value of clusterIP too');
  if (!second.isSet) return;
  if (first.text === 'None' || second.text === 'None') addresses.refuse('may have no other item beside None');
  else if (parseIp(second.text) && parseIp(first.text)?.family === parseIp(second.text)?.family)
    second.refuseValue('is of the same IP family as the first address');
}

function checkFamilies(spec: Field): void {
  const [families, policy] = [spec.at('ipFamilies'), spec.at('ipFamilyPolicy')];
  for (const [index, address] of [clusterIpOf(spec), spec.at('clusterIPs', 1)].entries()) {
    const [family, wanted] = [parseIp(address.text)?.family, families.at(index).text];
    if (family !== undefined && /^IPv[46]$/.test(wanted) && family !== wanted)
      address.given(families.at(index)).refuseValue(`is not an ${wanted} address, as ipFamilies[${index}] asks`);
  }
  // A headless Service with no selector is dual-stack by default, and an update takes the stored Service's policy.
  const mayBeDualStack = spec.old !== undefined || (clusterIpOf(spec).text === 'None' && spec.at('selector').isEmpty);
  if (policy.isSet ? policy.text !== 'SingleStack' : mayBeDualStack) return;
  for (const list of [families, spec.at('clusterIPs')]) {
    // An update to SingleStack releases the second item, unless it changes the list too.
    const isReleased = list.old !== undefined && (list.old.isEmpty || list.equals(list.old));
    if (list.size === 2 && !isReleased)
      policy.given(list).refuse(`must be PreferDualStack or RequireDualStack, since ${list.key} has two items`);
  }
}

function checkAnnotations(service: Field): void {
  const annotations = service.at('metadata', 'annotations');
  const [mode, hints] = [annotations.at(TOPOLOGY_MODE), annotations.at(TOPOLOGY_HINTS)];
  if (mode.isSet && hints.isSet && mode.text !== hints.text)
    mode.given(hints).refuseValue(`differs from ${TOPOLOGY_HINTS}`);
  if (!service.at('spec', 'loadBalancerSourceRanges').isEmpty) return;
  const areRanges = ({ text }: Field): boolean => text.trim() === '' || text.split(',').every(isSourceRange);
  forLoadBalancer(satisfies(areRanges, 'is not a list of CIDRs, separated by commas'))(annotations.at(SOURCE_RANGES));
}
