// What a Service's type implies. Each function is given the Service's `spec`.
import type { Field } from '../../field.js';

export function isExternalName(spec: Field): boolean {
  return spec.at('type').text === 'ExternalName';
}

export function isLoadBalancer(spec: Field): boolean {
  return spec.at('type').text === 'LoadBalancer';
}

export function hasNodePorts(spec: Field): boolean {
  return spec.at('type').text === 'NodePort' || isLoadBalancer(spec);
}

/** Whether traffic from outside the cluster can reach the Service. */
export function isExternal(spec: Field): boolean {
  return hasNodePorts(spec) || (!isExternalName(spec) && !spec.at('externalIPs').isEmpty);
}

export function hasHealthCheck(spec: Field): boolean {
  return isLoadBalancer(spec) && spec.at('externalTrafficPolicy').text === 'Local';
}

/** The first address, from whichever field names it. */
export function clusterIpOf(spec: Field): Field {
  return spec.at('clusterIP').isEmpty && !spec.at('clusterIPs').isEmpty
    ? spec.at('clusterIPs', 0)
    : spec.at('clusterIP');
}
