// The least rights for what an operator declares. docs/controllers.md lists the verbs that each feature needs.
import { idOf, planCaches, selectedNamespacesOf } from '../controller/cache/plan.js';
import { type ControllerDefinition, type ControllerRule, ownedKindsOf } from '../controller/definition.js';
import type { RunControllersOptions } from '../controller/options.js';
import { KeelsonError } from '../core/errors.js';
import { addToGroup } from '../core/json/data.js';
import type { Kind } from '../core/kind.js';
import type { Installation, Operator } from './options.js';
import { isBuiltInClusterWide, type ResourceFinder } from './resources.js';

/** Namespaces, or `undefined` for the whole cluster. */
type Reach = readonly string[] | undefined;

const Event = { apiVersion: 'v1', kind: 'Event' };
const Lease = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease' };

/** The rules for each namespace, and under `undefined` those for the whole cluster. */
export function rulesOf(
  operator: Operator,
  { namespace: home, events, rules = [] }: Installation,
  resourceOf: ResourceFinder,
): Map<string | undefined, ControllerRule[]> {
  const rights = new Rights(resourceOf);
  const { leaderElection } = operator;
  const specs = (operator.controllers ?? []) as readonly unknown[] as ControllerDefinition[];
  const options = operator as RunControllersOptions;
  const caches = planCaches(specs, options);
  for (const { kind, namespaces } of caches.values()) rights.allow(namespaces, kind, ['list', 'watch']);

  for (const spec of specs) {
    const reach = selectedNamespacesOf(options, spec);
    const { namespaced, hasOwnStatus } = resourceOf(spec.for);
    for (const { kind } of ownedKindsOf(spec)) {
      // `applyChildren` refuses a cluster-wide child of a namespaced owner.
      if (namespaced && !resourceOf(kind).namespaced) continue;
      // A child must be where its kind is cached, and beside its owner if that has a namespace.
      const cached = caches.get(idOf(kind))!.namespaces;
      rights.allow(namespaced ? commonTo(reach, cached) : cached, kind, ['get', 'create', 'patch', 'delete']);
      rights.allow(reach, spec.for, ['get']);
      rights.allow(reach, spec.for, ['update'], 'finalizers');
    }
    if (hasOwnStatus) rights.allow(reach, spec.for, ['get']).allow(reach, spec.for, ['patch'], 'status');
    if (spec.finalizer !== undefined) rights.allow(reach, spec.for, ['get', 'patch']);
    // The Events of a cluster-scoped object go to the namespace `default`.
    if (events === true) rights.allow(namespaced ? reach : ['default'], Event, ['get', 'create', 'update']);
    for (const rule of spec.rules ?? []) {
      if (reach !== undefined) checkFitsRole(rule);
      rights.add(rule.nonResourceURLs === undefined ? reach : undefined, rule);
    }
  }
  if (leaderElection !== undefined) {
    // RBAC cannot limit a creation to one name.
    const { name, namespace: place = home } = leaderElection;
    const rule = { apiGroups: ['coordination.k8s.io'], resources: ['leases'], resourceNames: [name] };
    rights.allow([place], Lease, ['create']).add([place], { ...rule, verbs: ['get', 'update'] });
  }
  for (const rule of rules) rights.add(undefined, rule);
  return rights.byNamespace();
}

function commonTo(one: Reach, other: Reach): Reach {
  return one?.filter((namespace) => other?.includes(namespace) ?? true) ?? other;
}

/**
 * The server accepts a Role with a rule for a cluster-wide resource, and the rule then grants nothing. The exceptions are
 * the Role's own Namespace, and the right to bind a ClusterRole in it.
 */
function checkFitsRole({ apiGroups = [], resources = [] }: ControllerRule): void {
  for (const [plural = ''] of resources.map((resource) => resource.split('/'))) {
    if (plural === 'namespaces' || plural === 'clusterroles') continue;
    if (!apiGroups.some((group) => isBuiltInClusterWide(group, plural))) continue;
    throw new KeelsonError(
      `a Role cannot grant ${plural}, which are in no namespace; move that rule from the controller to the installation's "rules"`,
    );
  }
}

/** Gathers the verbs of each resource into one rule. */
class Rights {
  readonly #resourceOf: ResourceFinder;
  readonly #verbs = new Map<
    string,
    { namespace: string | undefined; group: string; name: string; verbs: Set<string> }
  >();
  readonly #given: [namespace: string | undefined, ControllerRule][] = [];

  constructor(resourceOf: ResourceFinder) {
    this.#resourceOf = resourceOf;
  }

  allow(reach: Reach, kind: Kind<unknown, unknown>, verbs: readonly string[], subresource?: string): this {
    const { group, plural, namespaced } = this.#resourceOf(kind);
    const name = subresource === undefined ? plural : `${plural}/${subresource}`;
    for (const namespace of (namespaced ? reach : undefined) ?? [undefined]) {
      const key = JSON.stringify([namespace, group, name]);
      const held = this.#verbs.get(key)?.verbs ?? [];
      this.#verbs.set(key, { namespace, group, name, verbs: new Set([...held, ...verbs]) });
    }
    return this;
  }

  add(reach: Reach, rule: ControllerRule): void {
    for (const namespace of reach ?? [undefined]) this.#given.push([namespace, rule]);
  }

  byNamespace(): Map<string | undefined, ControllerRule[]> {
    const rules = new Map<string | undefined, ControllerRule[]>();
    for (const { namespace, group, name, verbs } of this.#verbs.values())
      addToGroup(rules, namespace, { apiGroups: [group], resources: [name], verbs: [...verbs].sort() });
    for (const [namespace, rule] of this.#given) addToGroup(rules, namespace, rule);
    return rules;
  }
}
