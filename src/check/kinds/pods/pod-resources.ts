// The resources of a Pod as a whole: `resources` and `resourceClaims`.
import type { Quantity } from '../../../core/quantity.js';
import type { Field } from '../../field.js';
import { all, each, exactlyOneOf, required, type Rule, unique, when } from '../../rules/combinators.js';
import { dnsLabel, dnsSubdomain } from '../../rules/formats.js';
import { isHugePages } from '../../rules/resource-lists.js';
import { requestsAndLimits } from './containers/resources.js';
import { containersOf, isSidecar } from './references.js';

type Totals = Map<string | number, Quantity>;

export const resourceClaims: Rule = all(
  each(
    { name: required(dnsLabel), resourceClaimName: dnsSubdomain, resourceClaimTemplateName: dnsSubdomain },
    exactlyOneOf('resourceClaimName', 'resourceClaimTemplateName'),
  ),
  unique('name'),
);

const isPodLevel = (name: string | number): boolean => name === 'cpu' || name === 'memory' || isHugePages(name);

const podLevelNames = each((amount) => {
  if (!isPodLevel(amount.key)) amount.refuse('only cpu, memory and huge pages can be set for a whole Pod');
});

const resources = all(requestsAndLimits, {
  limits: podLevelNames,
  requests: podLevelNames,
  claims: (claims) => {
    if (claims.isSet) claims.refuse('may be set only for a container');
  },
});

/** Takes a Pod's spec. */
export const podResources: Rule = when(
  (spec) => spec.at('resources').isSet,
  { resources },
  (spec) => {
    for (const list of ['requests', 'limits'] as const) {
      for (const [name, total] of containerTotals(spec, list)) {
        const amount = spec.at('resources', list, name);
        const sum = spec.subject.secretCopies.size > 0 ? '' : `, which come to ${total.toString()}`;
        if ((list === 'requests' || isHugePages(name)) && amount.quantity?.compare(total) === -1)
          amount
            .given(...containersOf(spec).map((container) => container.at('resources', list, name)))
            .refuseValue(`is less than the containers' ${list}${sum}`);
      }
    }
  },
  (spec) => {
    for (const limit of spec.at('containers').parts.flatMap((container) => container.at('resources', 'limits').parts)) {
      const ofPod = spec.at('resources', 'limits', limit.key);
      if (ofPod.quantity && limit.quantity?.compare(ofPod.quantity) === 1)
        limit.given(ofPod).refuseValue(`is more than the Pod's limit, ${ofPod.quoted}`);
    }
  },
);

/** A Pod that has some `resources` of its own gets the others from its containers. A template does not. */
export function defaultPodResources(spec: Field): void {
  const [limits, requests] = [spec.at('resources', 'limits'), spec.at('resources', 'requests')];
  if (limits.isEmpty && requests.isEmpty) return;
  for (const [name, total] of containerTotals(spec, 'limits'))
    if (isHugePages(name) && !requests.at(name).isSet && !limits.at(name).isSet) limits.at(name).set(total);
  if (limits.isEmpty) return;
  for (const [name, total] of containerTotals(spec, 'requests'))
    if ((name === 'cpu' || name === 'memory') && !requests.at(name).isSet) requests.at(name).set(total);
  for (const { key, value } of limits.parts)
    if (isPodLevel(key) && !requests.at(key).isSet) requests.at(key).set(value);
}

/** The most that the containers need at one time: while an init container runs beside the earlier sidecars, or afterwards. */
function containerTotals(spec: Field, list: 'requests' | 'limits'): Totals {
  const running: Totals = new Map();
  const peak: Totals = new Map();
  const start = (container: Field, keepsRunning: boolean): void => {
    for (const { key, quantity } of container.at('resources', list).parts) {
      if (quantity === undefined) continue;
      const total = quantity.add(running.get(key) ?? 0);
      if (keepsRunning) running.set(key, total);
      if (total.compare(peak.get(key) ?? total) >= 0) peak.set(key, total);
    }
  };
  for (const container of spec.at('initContainers').parts) start(container, isSidecar(container));
  for (const container of spec.at('containers').parts) start(container, true);
  return peak;
}
