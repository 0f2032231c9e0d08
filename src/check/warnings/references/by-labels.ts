// The references that select by labels. The Pods that a selector means may come from another input or from an operator,
// so one that matches nothing is reported only if it evidently means a workload of the input.
import { addToGroup, getOwn } from '../../../core/json/data.js';
import type { Requirement } from '../../../core/selectors/parse-selector.js';
import { type LabelSelector, meetsAll, requirementsOf } from '../../../core/selectors/selector.js';
import { isMisspelling } from '../../../core/suggest.js';
import type { Field } from '../../field.js';
import { containersOf } from '../../kinds/pods/references.js';
import { type InputObject, type Inventory, textsAt } from './inventory.js';
import { LabelIndex, type Labelled } from './label-index.js';
import { reportDangling, inOtherNamespace, reportLacking } from './report.js';
import { portNamesOf } from './services.js';

const POD_SELECTORS: Record<string, string> = {
  Service: 'selector',
  'PodDisruptionBudget.policy': 'selector',
  'NetworkPolicy.networking.k8s.io': 'podSelector',
};
/** The labels that Kubernetes' own controllers and Argo Rollouts add to Pods, and that no template has. */
const ADDED_LABEL =
  /^(?:(?:statefulset|apps|batch)\.kubernetes\.io\/|(?:job-name|controller-uid|controller-revision-hash|(?:rollouts-)?pod-template-hash)$)/;
/** Endings that only say what kind an object is, as in `web-svc` beside `web-deployment`. */
const KIND_ENDING =
  /-(?:svc|service|headless|pdb|netpol|network-?policy|deploy|deployment|sts|statefulset|ds|daemonset)$/;
/** The ports of Istio's and Linkerd's sidecars, which a label on the Namespace may ask for. */
const SIDECAR_PORT = /^(?:http-envoy-prom$|linkerd-)/;
/** Only this many of a selector's requirements are tried as misspelt, which keeps the work linear. */
const MAX_SLIPS_TRIED = 8;

/** A selector of the input, with the object that has it and those that it matches. */
interface Selection {
  selector: Field;
  owner: InputObject;
  requirements: Requirement[];
  matches: Labelled[];
}

export function checkSelectors(inventory: Inventory): void {
  const [pods, services] = [new LabelIndex(), new LabelIndex()];
  const byStem = new Map<string, Labelled>();
  for (const object of inventory.objects) {
    if (object.groupKind === 'Service') services.add(object, object.root.at('metadata', 'labels'));
    // A custom kind with a template, such as a Rollout, makes Pods too.
    const template = object.podSpec?.parent ?? object.root.at('spec', 'template');
    if (!template.isSet) continue;
    const labelled = pods.add(object, template.at('metadata', 'labels'));
    // A Job that shares a Service's name is more likely its client or its migration than its server.
    if (object.podSpec === undefined || object.groupKind.endsWith('.batch')) continue;
    for (const name of [object.name, object.root.at('spec', 'serviceName').text])
      if (name !== '') byStem.set(stemOf(object, name), labelled);
  }

  const selections = inventory.objects.flatMap((owner) => {
    const field = getOwn(POD_SELECTORS, owner.groupKind);
    const isAlias = owner.root.at('spec', 'type').text === 'ExternalName';
    return field === undefined || isAlias ? [] : select(owner, owner.root.at('spec', field), pods);
  });
  const selectedBy = new Map<InputObject, InputObject[]>();
  for (const { owner, matches } of selections) for (const { object } of matches) addToGroup(selectedBy, object, owner);
  const served = new Set(selections.flatMap(({ owner, matches }) => (owner.groupKind === 'Service' ? matches : [])));
  for (const selection of selections) {
    const { owner, matches } = selection;
    if (matches.length > 0) {
      if (owner.groupKind === 'Service') checkTargetPorts(selection);
      continue;
    }
    const isFree = (workload: Labelled): boolean => owner.groupKind !== 'Service' || !served.has(workload);
    const meant = byStem.get(stemOf(owner, owner.name)) ?? misspeltMatches(selection, pods).find(isFree);
    if (meant !== undefined) reportMiss(selection, meant);
    else checkOtherNamespaces(selection, pods, served);
  }
  for (const object of inventory.objects) {
    if (object.groupKind === 'StatefulSet.apps') checkServiceName(object, selectedBy.get(object) ?? [], inventory);
    if (object.groupKind === 'ServiceMonitor.monitoring.coreos.com') checkMonitoredPorts(object, services);
  }
}

/** A name without its `KIND_ENDING`, within an object's namespace. Objects with one stem are taken to belong together. */
function stemOf({ namespace }: InputObject, name: string): string {
  return `${namespace} ${name.replace(KIND_ENDING, '')}`;
}

/** Gives nothing for a selector that is empty or malformed, or that has too many candidates. */
function select(owner: InputObject, selector: Field, index: LabelIndex): Selection[] {
  let requirements;
  try {
    if (typeof selector.value !== 'object' || Array.isArray(selector.value)) return [];
    requirements = requirementsOf(selector.value as LabelSelector).filter(({ key }) => !ADDED_LABEL.test(key));
  } catch {
    return [];
  }
  const matches = requirements.length === 0 ? undefined : index.matching(selector, requirements, owner.namespace);
  return matches === undefined ? [] : [{ owner, selector, requirements, matches }];
}

/** The workloads that a selector would match but for a slip in one value. */
function misspeltMatches({ owner, selector, requirements }: Selection, pods: LabelIndex): Labelled[] {
  return requirements.slice(0, MAX_SLIPS_TRIED).flatMap((slip) => {
    if (slip.operator !== 'In') return [];
    const others = requirements.filter((each) => each !== slip);
    return (pods.matching(selector, others, owner.namespace) ?? []).filter(
      ({ object, labels }) =>
        object.namespace === owner.namespace && isMisspelling(slip.values[0]!, getOwn(labels, slip.key) ?? ''),
    );
  });
}

/** A selector reaches only its own namespace, so it misses a workload of its owner's name that stands unserved in another. */
function checkOtherNamespaces(
  { owner, selector, requirements }: Selection,
  pods: LabelIndex,
  served: ReadonlySet<Labelled>,
): void {
  const stray = pods
    .matching(selector, requirements, '')
    ?.find((each) => !served.has(each) && stemOf(owner, each.object.name) === stemOf(owner, owner.name))?.object;
  if (stray !== undefined) reportDangling(selector, inOtherNamespace(stray, owner.namespace));
}

function reportMiss({ selector, requirements }: Selection, { object, labels }: Labelled): void {
  const { key } = requirements.find((each) => !meetsAll([each], labels))!;
  const label =
    object.podSpec?.parent!.at('metadata', 'labels', key) ??
    object.root.at('spec', 'template', 'metadata', 'labels', key);
  const field = [selector.at(key), selector.at('matchLabels', key), selector.at('matchExpressions')].find(
    ({ isSet }) => isSet,
  );
  const has = label.isSet ? `${key}: ${label.quoted}` : `no label ${key}`;
  reportDangling(
    field ?? selector,
    `the selector matches no Pod of the input; those of ${object.toString()} have ${has}`,
  );
}

/** A Service gets no endpoints for a named `targetPort` that its Pods lack. A number needs no declaration. */
function checkTargetPorts({ owner, matches }: Selection): void {
  const workloads = matches.map(({ object }) => object);
  if (workloads.some(({ mayHaveOtherPorts }) => mayHaveOtherPorts)) return;
  for (const port of owner.root.at('spec', 'ports').parts) {
    const target = port.at('targetPort');
    // A number in quotes is an error already.
    if (!/\D/.test(target.text) || SIDECAR_PORT.test(target.text)) continue;
    const named = workloads.find((each) => each.namesBy(containerPortNamesOf).has(target.text));
    if (named === undefined)
      reportLacking(target, workloads[0]!, 'port named', workloads[0]!.namesBy(containerPortNamesOf));
    else if (!workloads.some((each) => each.namesBy(protocolsOf).has(`${target.text} ${protocolOf(port)}`)))
      reportDangling(target, `${named.toString()} has the port ${target.quoted} only for another protocol`);
  }
}

function containerPortsOf({ podSpec }: InputObject): Field[] {
  return containersOf(podSpec!).flatMap((container) => container.at('ports').parts);
}

function containerPortNamesOf(workload: InputObject): string[] {
  return textsAt(containerPortsOf(workload), 'name');
}

function protocolsOf(workload: InputObject): string[] {
  return containerPortsOf(workload).map((port) => `${port.at('name').text} ${protocolOf(port)}`);
}

function protocolOf(port: Field): string {
  return port.at('protocol').text || 'TCP';
}

/** The Pods of a StatefulSet get their names in DNS only from the Service that `serviceName` names. */
function checkServiceName(set: InputObject, selectedBy: readonly InputObject[], inventory: Inventory): void {
  const name = set.root.at('spec', 'serviceName');
  const headless = selectedBy.find(({ root }) => root.at('spec', 'clusterIP').text === 'None');
  if (
    name.text !== '' &&
    headless !== undefined &&
    inventory.find('Service', headless.namespace, name.text) === undefined
  )
    reportDangling(
      name,
      `the input has no Service ${name.quoted}, but ${headless.toString()} is headless and selects these Pods`,
    );
}

/** Prometheus finds no target for an endpoint whose port the selected Services lack. */
function checkMonitoredPorts(monitor: InputObject, services: LabelIndex): void {
  const spec = monitor.root.at('spec');
  const [selection] = spec.at('namespaceSelector').isEmpty ? select(monitor, spec.at('selector'), services) : [];
  const selected = selection?.matches.map(({ object }) => object) ?? [];
  for (const endpoint of selected.length === 0 ? [] : spec.at('endpoints').parts) {
    const port = endpoint.at('port');
    if (port.text !== '' && !selected.some((each) => each.namesBy(portNamesOf).has(port.text)))
      reportLacking(port, selected[0]!, 'port named', selected[0]!.namesBy(portNamesOf));
  }
}
