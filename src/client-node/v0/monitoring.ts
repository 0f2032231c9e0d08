import type * as metrics from '../metrics.js';
import { readMetrics } from '../metrics.js';
import * as top from '../top.js';
import type { CoreV1Api } from './generated/apis.js';
import type { V1Node, V1Pod } from './generated/models.js';
import type { KubeConfig } from './kube-config.js';
import { requesterOf } from './request-options.js';

type Link = { selfLink?: string };
/** What one Pod's containers use, by the metrics API. */
export type PodMetric = metrics.PodMetric<Link>;
/** What one Node uses, by the metrics API. */
export type NodeMetric = metrics.NodeMetric<Link>;
/** What each Pod uses, by the metrics API. */
export type PodMetricsList = metrics.PodMetricsList<Link>;
/** What each Node uses, by the metrics API. */
export type NodeMetricsList = metrics.NodeMetricsList<Link>;
/** The metrics of a Pod that was asked for by name. */
export type SinglePodMetrics = PodMetric & { kind: 'PodMetrics'; apiVersion: 'metrics.k8s.io/v1beta1' };
/** The metrics of a Node that was asked for by name. */
export type SingleNodeMetrics = NodeMetric & { kind: 'NodeMetrics'; apiVersion: 'metrics.k8s.io/v1beta1' };

/** What `topNodes` gives for one Node. */
export type NodeStatus = top.NodeStatus<V1Node>;
export const NodeStatus: typeof top.NodeStatus<V1Node> = top.NodeStatus;
/** What `topPods` gives for one Pod. */
export type PodStatus = top.PodStatus<V1Pod>;
export const PodStatus: typeof top.PodStatus<V1Pod> = top.PodStatus;

/** Picks the Pods or Nodes whose metrics are read. */
export interface MetricsOptions {
  labelSelector?: string;
}

type Arguments = (string | MetricsOptions | undefined)[];

/** Reads what the metrics server has measured. */
export class Metrics {
  constructor(private readonly config: KubeConfig) {}

  getNodeMetrics(options?: MetricsOptions): Promise<NodeMetricsList>;
  getNodeMetrics(node: string, options?: MetricsOptions): Promise<SingleNodeMetrics>;
  getNodeMetrics(...args: Arguments): Promise<unknown> {
    return this.read('nodes', [undefined, ...args]);
  }

  getPodMetrics(options?: MetricsOptions): Promise<PodMetricsList>;
  getPodMetrics(namespace?: string, options?: MetricsOptions): Promise<PodMetricsList>;
  getPodMetrics(namespace: string, name: string, options?: MetricsOptions): Promise<SinglePodMetrics>;
  getPodMetrics(...args: Arguments): Promise<unknown> {
    return this.read('pods', args);
  }

  private read(plural: 'pods' | 'nodes', args: Arguments): Promise<unknown> {
    const [namespace, name] = args.map((each) => (typeof each === 'string' ? each : undefined));
    const labelSelector = args.find((each) => typeof each === 'object')?.labelSelector;
    return readMetrics(requesterOf(this.config), { plural, namespace, name, labelSelector });
  }
}

/** What each Node offers, and what its running Pods ask for. */
export async function topNodes(api: CoreV1Api): Promise<NodeStatus[]> {
  const [nodes, pods] = await Promise.all([api.listNode(), api.listPodForAllNamespaces()]);
  return top.statusOfNodes(nodes.body.items, pods.body.items);
}

/** What each Pod uses and asks for. */
export async function topPods(api: CoreV1Api, source: Metrics, namespace?: string): Promise<PodStatus[]> {
  const listing = namespace ? api.listNamespacedPod(namespace) : api.listPodForAllNamespaces();
  const [pods, samples] = await Promise.all([listing, source.getPodMetrics(namespace)]);
  return top.statusOfPods(pods.body.items, samples.items);
}

/** The Pods on a Node, in all namespaces. */
export async function podsForNode(api: CoreV1Api, nodeName: string): Promise<V1Pod[]> {
  return (await api.listPodForAllNamespaces()).body.items.filter(({ spec }) => spec?.nodeName === nodeName);
}
