// kustomize's namespace transformer skips a chart's objects, and leaves it to the templates to use the release's
// namespace.
import { addToGroup } from '../../core/json/data.js';
import { splitApiVersion } from '../../core/kind.js';
import { locate, type Place } from '../../yaml/nodes.js';
import type { Resource } from '../resource/resource.js';
import { child, textOf } from '../resource/tree.js';
import type { Loss } from './suspicions.js';

const MAX_OBJECTS_SHOWN = 3;

/**
 * The kinds without a namespace that kustomize's table is too old for, and the custom kinds whose names say so, such
 * as ClusterIssuer and GatewayClass. Tested against `Kind.group`.
 */
const CLUSTER_SCOPED =
  /^(?:Cluster|Global)[A-Z]|Class\.|\.(?:admissionregistration|apiserver|storagemigration)\.k8s\.io$|\.(?:flowcontrol|internal)\.|^(?:IPAddress|ServiceCIDR)\.networking\.k8s|^(?:ResourceSlice|DeviceTaintRule)\.resource\.k8s|^PodSecurityPolicy\./;

/** Finds the objects of charts that are not in the namespace that the last `namespace:` over them names. */
export function missedNamespaces(output: readonly Resource[]): Loss[] {
  const missed = output.filter(isMissed);
  if (missed.length === 0) return [];
  const scopes = scopesOfCrds(output);
  const byChart = new Map<Place, Resource[]>();
  for (const resource of missed) {
    const groupKind = `${resource.kind}.${splitApiVersion(resource.apiVersion).group}`;
    const scope = scopes.get(groupKind) ?? (CLUSTER_SCOPED.test(groupKind) ? 'Cluster' : 'Namespaced');
    if (scope !== 'Cluster') addToGroup(byChart, resource.release!.place, resource);
  }
  return [...byChart.values()].map(lossOf);
}

function isMissed({ release, missedNamespace, namespace, isClusterScoped }: Resource): boolean {
  if (release === undefined || missedNamespace === undefined || isClusterScoped) return false;
  if (namespace === '') return true;
  // A namespace that a template or a patch chose is meant. So is one that the chart's entry names beside `namespace:`.
  return (
    namespace === release.namespace &&
    namespace !== missedNamespace.text &&
    !missedNamespace.unsetOnly &&
    release.place.source !== missedNamespace.place.source
  );
}

function scopesOfCrds(output: readonly Resource[]): Map<string, string> {
  const specs = output.filter(({ kind }) => kind === 'CustomResourceDefinition').map(({ node }) => child(node, 'spec'));
  return new Map(
    specs.map((spec) => [
      `${textOf(child(child(spec, 'names'), 'kind'))}.${textOf(child(spec, 'group'))}`,
      textOf(child(spec, 'scope')),
    ]),
  );
}

function lossOf(resources: Resource[]): Loss {
  const [{ release, missedNamespace }] = resources as [Resource];
  const { text, place } = missedNamespace!;
  const shown = resources.slice(0, MAX_OBJECTS_SHOWN).map(({ kind, name }) => `${kind} ${name}`);
  const more = resources.length > shown.length ? ` and ${resources.length - shown.length} more` : '';
  const { file, line } = locate(release!.place);
  const isBeside = release!.place.source === place.source;
  const steps = [
    ...(release!.namespace === text || isBeside ? [] : [`give the chart's entry "namespace: ${text}"`]),
    ...(resources.some(({ namespace }) => namespace === '')
      ? ['write "namespace: {{ .Release.Namespace }}" in its templates']
      : []),
  ];
  return {
    topic: `namespace ${file} ${release!.place.offset}`,
    place,
    lost: `the namespace ${text} does not reach ${shown.join(', ')}${more}, from the chart at ${file}${line === undefined ? '' : `:${line}`}`,
    mend: `${steps.join(' and ')}, or add /metadata/namespace with a JSON patch`,
  };
}
