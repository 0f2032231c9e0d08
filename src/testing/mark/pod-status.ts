// A Pod's status as the kubelet writes it.
import type { ReportedCondition } from '../../status/conditions.js';
import type { Workload } from '../../status/workload.js';
import { conditionsWith } from './write-status.js';

type KeyRef = { name: string } | undefined;

export interface Container {
  name: string;
  image: string;
  /** `Always` makes an init container a sidecar. */
  restartPolicy?: string;
  env?: { valueFrom?: { secretKeyRef?: KeyRef; configMapKeyRef?: KeyRef } }[];
  envFrom?: { secretRef?: KeyRef; configMapRef?: KeyRef }[];
}

export type Pod = Omit<Workload, 'spec'> & {
  spec: {
    containers: Container[];
    initContainers?: Container[];
    restartPolicy?: string;
    volumes?: { name: string; secret?: { secretName: string }; configMap?: { name: string } }[];
  };
};

/** The fields of a container's status that tell how it is doing. */
export interface ContainerFields {
  state: object;
  lastState?: object;
  ready?: boolean;
  started?: boolean;
  restartCount?: number;
}

export function running(now: Date): ContainerFields {
  return { state: { running: { startedAt: now } }, ready: true, started: true };
}

export function waiting(reason: string, message?: string): ContainerFields {
  return { state: { waiting: { reason, message } } };
}

export function terminated(exitCode: number, reason: string, now: Date): ContainerFields {
  return { state: { terminated: { exitCode, reason, startedAt: now, finishedAt: now } } };
}

/** The state of a container that has no trouble. Every init container but a sidecar has then completed. */
export function sound({ spec }: Pod, container: Container, now: Date): ContainerFields {
  const runsOn = spec.containers.includes(container) || container.restartPolicy === 'Always';
  return runsOn ? running(now) : { ...terminated(0, 'Completed', now), ready: true };
}

/** The status of a Pod that is on a node, with the conditions that follow from the states of its containers. */
export function podStatus(pod: Pod, now: Date, phase: string, fieldsOf: (each: Container) => ContainerFields): object {
  const [initContainerStatuses = [], containerStatuses = []] = [pod.spec.initContainers ?? [], pod.spec.containers].map(
    (containers) =>
      containers.map((each) => {
        const { name, image } = each;
        return { name, image, imageID: '', ready: false, started: false, restartCount: 0, ...fieldsOf(each) };
      }),
  );
  const allReady = (type: string, reason: string, word: string, among: typeof containerStatuses): ReportedCondition => {
    const names = among.flatMap(({ name, ready }) => (ready ? [] : name));
    if (names.length === 0) return { type, status: 'True' };
    if (phase === 'Failed' && type !== 'Initialized') return { type, status: 'False', reason: 'PodFailed' };
    return { type, status: 'False', reason, message: `containers with ${word} status: [${names.join(' ')}]` };
  };
  return {
    phase,
    reason: undefined,
    message: undefined,
    startTime: pod.status?.startTime ?? now,
    initContainerStatuses,
    containerStatuses,
    ...conditionsWith(pod, now, [
      { type: 'PodScheduled', status: 'True' },
      allReady('Initialized', 'ContainersNotInitialized', 'incomplete', initContainerStatuses),
      allReady('ContainersReady', 'ContainersNotReady', 'unready', containerStatuses),
      allReady('Ready', 'ContainersNotReady', 'unready', containerStatuses),
    ]),
  };
}
