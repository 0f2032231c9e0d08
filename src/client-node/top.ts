import { add, type Amount, type ContainerLike, type PodLike, quantityToScalar, totalOf } from './amounts.js';
import type { V1Node, V1Pod } from './current/generated/models.js';
import type { ContainerMetric, PodMetric, Usage } from './metrics.js';

interface NodeLike {
  metadata?: { name?: string };
  status?: { allocatable?: Record<string, string> };
}

/** What a Node has of CPU or memory, beside its Pods' requests and limits. */
export class ResourceUsage {
  constructor(
    readonly Capacity: Amount,
    readonly RequestTotal: Amount,
    readonly LimitTotal: Amount,
  ) {}
}

/** What is used of CPU or memory, beside what is requested and the limit. */
export class CurrentResourceUsage {
  constructor(
    readonly CurrentUsage: Amount,
    readonly RequestTotal: Amount,
    readonly LimitTotal: Amount,
  ) {}
}

/** What `topNodes` gives for one Node. */
export class NodeStatus<Node = V1Node> {
  constructor(
    readonly Node: Node,
    readonly CPU: ResourceUsage,
    readonly Memory: ResourceUsage,
  ) {}
}

/** One container of a `PodStatus`. */
export class ContainerStatus {
  constructor(
    readonly Container: string,
    readonly CPUUsage: CurrentResourceUsage,
    readonly MemoryUsage: CurrentResourceUsage,
  ) {}
}

/** What `topPods` gives for one Pod. */
export class PodStatus<Pod = V1Pod> {
  constructor(
    readonly Pod: Pod,
    readonly CPU: CurrentResourceUsage,
    readonly Memory: CurrentResourceUsage,
    readonly Containers: ContainerStatus[],
  ) {}
}

/** Sums the requests and limits on each Node. Only Pods in the phase `Running` are counted. */
export function statusOfNodes<Node extends NodeLike>(nodes: Node[], pods: PodLike[]): NodeStatus<Node>[] {
  const running = new Map(nodes.map((node) => [node.metadata?.name, [] as ContainerLike[]]));
  for (const { spec, status } of pods)
    if (status?.phase === 'Running') running.get(spec?.nodeName)?.push(...spec!.containers);
  return nodes.map((node) => {
    const usageOf = (resource: string): ResourceUsage => {
      const { request, limit } = totalOf(running.get(node.metadata?.name)!, resource);
      return new ResourceUsage(quantityToScalar(node.status?.allocatable?.[resource] ?? ''), request, limit);
    };
    return new NodeStatus(node, usageOf('cpu'), usageOf('memory'));
  });
}

export function statusOfPods<Pod extends PodLike>(pods: Pod[], metrics: PodMetric<object>[]): PodStatus<Pod>[] {
  const keyOf = ({ metadata }: Pick<PodLike, 'metadata'>): string => `${metadata?.namespace}/${metadata?.name}`;
  const samples = new Map(metrics.map((metric) => [keyOf(metric), metric.containers]));
  return pods.map((pod) => {
    const [containers, measured] = [pod.spec?.containers ?? [], samples.get(keyOf(pod)) ?? []];
    const each = containers.flatMap((container) => {
      const sample = measured.find(({ name }) => name === container.name);
      return sample ? new ContainerStatus(sample.name, ...usages([container], [sample])) : [];
    });
    return new PodStatus(pod, ...usages(containers, measured), each);
  });
}

function usages(containers: ContainerLike[], samples: ContainerMetric[]): [CurrentResourceUsage, CurrentResourceUsage] {
  const usageOf = (resource: keyof Usage): CurrentResourceUsage => {
    const { request, limit } = totalOf(containers, resource);
    return new CurrentResourceUsage(
      samples.map(({ usage }) => quantityToScalar(usage[resource])).reduce(add, 0),
      request,
      limit,
    );
  };
  return [usageOf('cpu'), usageOf('memory')];
}
