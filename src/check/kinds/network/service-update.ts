// A Service as an update. The stored Service has addresses and ports that the server chose, and that its manifest does not
// show. So a value that the older manifest left out may be the stored one, and is accepted.
import type { Field } from '../../field.js';
import { immutable } from '../../rules/combinators.js';
import { clusterIpOf, hasHealthCheck, hasNodePorts, isExternalName, isLoadBalancer } from './service-types.js';

/** The fields that the server fills in by itself, and clears again when a Service's new type has no use for them. */
const FILLED_IN = new Set<string | number>([
  'clusterIP',
  'clusterIPs',
  'ipFamilies',
  'ipFamilyPolicy',
  'healthCheckNodePort',
  'allocateLoadBalancerNodePorts',
  'externalTrafficPolicy',
]);

/** A Service whose manifest drops `clusterIP` keeps it, and so a headless one stays headless. */
export function carryOverAllocations(spec: Field): void {
  const { old } = spec;
  if (old === undefined || isExternalName(old) || isExternalName(spec)) return;
  if (clusterIpOf(spec).isEmpty) spec.at('clusterIP').set(clusterIpOf(old).value);
}

/** Whether a field that no longer fits the type may be left over from the older type, so that the server clears it. */
export function isStillAllocated(field: Field, fits: (spec: Field) => boolean): boolean {
  const old = field.root.old?.at('spec');
  if (old === undefined || !fits(old)) return false;
  if (field.key === 'nodePort') return hasNodePorts(old) && mayHaveNodePort(old, field.number);
  if (field.key === 'loadBalancerClass') return field.equals(field.old!);
  return FILLED_IN.has(field.key) && (!field.old!.isSet || field.equals(field.old!));
}

/** The node ports of each older Service, in which 0 stands for one that the server chose. */
const nodePorts = new WeakMap<object, Set<number>>();

function mayHaveNodePort(spec: Field, port: number): boolean {
  const held = nodePorts.get(spec.subject) ?? new Set(spec.at('ports').parts.map((each) => each.at('nodePort').number));
  nodePorts.set(spec.subject, held);
  return held.has(port) || held.has(0);
}

export function checkServiceUpdate(spec: Field): void {
  const { old } = spec;
  if (old === undefined || isExternalName(old) || isExternalName(spec)) return;
  const [address, oldAddress] = [clusterIpOf(spec), clusterIpOf(old)];
  if (oldAddress.isEmpty ? address.text === 'None' : address.text !== oldAddress.text) {
    const was = oldAddress.isEmpty ? 'the address that the server chose' : oldAddress.quoted;
    address.refuse(`cannot be changed from ${was}; the Service would have to be created again`, 'immutable');
  }
  immutableIfBothSet(spec.at('clusterIPs', 1));
  if (address.text !== 'None') immutableIfBothSet(spec.at('ipFamilies', 0));
  if (hasHealthCheck(spec) && hasHealthCheck(old)) immutableIfBothSet(spec.at('healthCheckNodePort'));
  if (isLoadBalancer(spec) && isLoadBalancer(old)) immutable(spec.at('loadBalancerClass'));
}

function immutableIfBothSet(field: Field): void {
  if (!field.isEmpty && !field.old!.isEmpty) immutable(field);
}
