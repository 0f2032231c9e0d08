import type { RequestOptions } from 'node:https';

import { AbortError } from '../http/errors.js';
import { send } from '../http/send.js';
import { type NodeMetricsList, type PodMetricsList, readMetrics } from '../metrics.js';
import { type NodeStatus, type PodStatus, statusOfNodes, statusOfPods } from '../top.js';
import type { CoreV1Api } from './generated/apis.js';
import type { V1Pod } from './generated/models.js';
import type { KubeConfig } from './kube-config.js';
import { prepare, requesterOf } from './requests.js';

/** Reads what the metrics server has measured. */
export class Metrics {
  constructor(private readonly config: KubeConfig) {}

  getNodeMetrics(): Promise<NodeMetricsList> {
    return readMetrics(requesterOf(this.config, 'metrics'), { plural: 'nodes' });
  }

  getPodMetrics(namespace?: string): Promise<PodMetricsList> {
    return readMetrics(requesterOf(this.config, 'metrics'), { plural: 'pods', namespace });
  }
}

/** Queries the API server's health endpoints. Of a call's options, only `signal` has an effect. */
export class Health {
  constructor(public config: KubeConfig) {}

  readyz(opts: RequestOptions = {}): Promise<boolean> {
    return this.check('/readyz', opts);
  }

  livez(opts: RequestOptions = {}): Promise<boolean> {
    return this.check('/livez', opts);
  }

  /**
   * Falls back on /healthz, which is all that an old server has. A server with neither path counts as healthy, since it
   * answered.
   */
  private async check(path: string, opts: RequestOptions): Promise<boolean> {
    const [sending, security] = await prepare(this.config, path);
    const { status } = await send({ ...sending, signal: opts.signal }, security).catch((cause: unknown) => {
      throw cause instanceof AbortError ? cause : new Error('Error occurred in health request', { cause });
    });
    return status === 404 ? path === '/healthz' || this.check('/healthz', opts) : status === 200;
  }
}

/** What each Node offers, and what its running Pods ask for. */
export async function topNodes(api: CoreV1Api): Promise<NodeStatus[]> {
  const [nodes, pods] = await Promise.all([api.listNode(), api.listPodForAllNamespaces()]);
  return statusOfNodes(nodes.items, pods.items);
}

/** What each Pod uses and asks for. */
export async function topPods(api: CoreV1Api, metrics: Metrics, namespace?: string): Promise<PodStatus[]> {
  const listing = namespace ? api.listNamespacedPod({ namespace }) : api.listPodForAllNamespaces();
  const [pods, samples] = await Promise.all([listing, metrics.getPodMetrics(namespace)]);
  return statusOfPods(pods.items, samples.items);
}

/** The Pods on a Node, in all namespaces. */
export async function podsForNode(api: CoreV1Api, nodeName: string): Promise<V1Pod[]> {
  return (await api.listPodForAllNamespaces()).items?.filter(({ spec }) => spec?.nodeName === nodeName) ?? [];
}
