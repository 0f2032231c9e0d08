import { segment } from '../client/requests/paths.js';
import { type Requester, sendAccepted } from './http/requests.js';
import { parseReply } from './models/long-integers.js';

/** CPU and memory, as quantities such as `250m` and `64Mi`. */
export interface Usage {
  cpu: string;
  memory: string;
}

/** What one container uses. */
export interface ContainerMetric {
  name: string;
  usage: Usage;
}

interface Sample<Metadata> {
  metadata: Metadata & { name: string; creationTimestamp: string; labels?: { [key: string]: string } };
  timestamp: string;
  window: string;
}

interface MetricsList<Kind, Item> {
  kind: Kind;
  apiVersion: 'metrics.k8s.io/v1beta1';
  metadata: { selfLink: string };
  items: Item[];
}

/**
 * What one Pod's containers use, by the metrics API. `Link` declares `metadata.selfLink`, in which the two entry points
 * differ.
 */
export interface PodMetric<Link = { selfLink: string }> extends Sample<Link & { namespace: string }> {
  containers: ContainerMetric[];
}

/** What one Node uses, by the metrics API. */
export interface NodeMetric<Link = { selfLink: string }> extends Sample<Link> {
  usage: Usage;
}

/** What each Pod uses, by the metrics API. */
export type PodMetricsList<Link = { selfLink: string }> = MetricsList<'PodMetricsList', PodMetric<Link>>;
/** What each Node uses, by the metrics API. */
export type NodeMetricsList<Link = { selfLink: string }> = MetricsList<'NodeMetricsList', NodeMetric<Link>>;

export interface MetricsQuery {
  plural: 'pods' | 'nodes';
  namespace?: string | undefined;
  name?: string | undefined;
  labelSelector?: string | undefined;
}

export async function readMetrics<Result>(
  requester: Requester,
  { plural, namespace, name, labelSelector }: MetricsQuery,
): Promise<Result> {
  const scope = namespace ? `/namespaces/${segment(namespace, 'namespace')}` : '';
  const path = `/apis/metrics.k8s.io/v1beta1${scope}/${plural}${name ? `/${segment(name, 'name')}` : ''}`;
  const reply = await sendAccepted(await requester.prepare(path, { labelSelector }), requester);
  return parseReply(reply.text) as Result;
}
