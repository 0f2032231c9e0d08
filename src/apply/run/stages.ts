import { formatGroupKind, groupKindOf, type Kind } from '../../core/kind.js';

/** The stages of an apply. Each ends before the next starts. */
export type Stage = 'definitions' | 'policy' | 'configuration' | 'workloads' | 'webhooks';

/** A stage, or what follows the last one. */
export type Step = Stage | 'wait' | 'prune';

/** The kinds of each stage, by API group. The stages are in their order, and any kind not listed is among `workloads`. */
const KINDS: Record<Stage, Record<string, string[]>> = {
  // What other objects cannot be created without.
  definitions: { '': ['Namespace'], 'apiextensions.k8s.io': ['CustomResourceDefinition'] },
  // What must be in force before a Pod is admitted, and what a binding refers to.
  policy: {
    '': ['LimitRange', 'ResourceQuota', 'ServiceAccount'],
    'networking.k8s.io': ['NetworkPolicy', 'IngressClass'],
    'node.k8s.io': ['RuntimeClass'],
    'rbac.authorization.k8s.io': ['Role', 'ClusterRole'],
    'scheduling.k8s.io': ['PriorityClass'],
    // A claim that names no class gets whichever is the default when it is created.
    'storage.k8s.io': ['StorageClass', 'CSIDriver', 'VolumeAttributesClass'],
  },
  // What a Pod mounts, or finds in its environment, when it starts.
  configuration: {
    '': ['ConfigMap', 'Secret', 'PersistentVolume', 'PersistentVolumeClaim', 'Service', 'Endpoints'],
    'rbac.authorization.k8s.io': ['RoleBinding', 'ClusterRoleBinding'],
  },
  workloads: {},
  // These send requests to a workload, and would fail the others until it runs.
  webhooks: {
    'admissionregistration.k8s.io': ['MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration'],
    'apiregistration.k8s.io': ['APIService'],
  },
};

const STAGES = Object.keys(KINDS) as Stage[];

const STAGE_BY_KIND = new Map(
  STAGES.flatMap((stage) =>
    Object.entries(KINDS[stage]).flatMap(([group, kinds]) =>
      kinds.map((kind) => [formatGroupKind({ group, kind }), stage] as const),
    ),
  ),
);

export function stageOf(kind: Kind): Stage {
  return STAGE_BY_KIND.get(groupKindOf(kind)) ?? 'workloads';
}

/** A later stage has a higher rank. */
export function rankOfStage(stage: Stage): number {
  return STAGES.indexOf(stage);
}

/** The groups that are worked on one after another. */
export function inStages<Staged extends { stage: Stage }>(items: readonly Staged[]): Staged[][] {
  return STAGES.map((stage) => items.filter((item) => item.stage === stage)).filter((group) => group.length > 0);
}

/** The order in which to delete: what was applied last goes first. */
export function inReverseStages<Staged extends { stage: Stage }>(items: readonly Staged[]): Staged[][] {
  return inStages(items.toReversed()).toReversed();
}
