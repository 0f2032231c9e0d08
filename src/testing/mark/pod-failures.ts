// The usual ways in which a Pod fails, in the words of the kubelet and the scheduler.
import { KeelsonError } from '../../core/errors.js';
import { qualifiedName } from '../../core/kind.js';
import type { Failure, FailureDetails } from './failure.js';
import {
  type Container,
  type ContainerFields,
  type Pod,
  podStatus,
  running,
  sound,
  terminated,
  waiting,
} from './pod-status.js';
import { conditionsWith } from './write-status.js';

/** A way in which a Pod fails, by the reason in its status or in its Event. */
export type PodFailureReason =
  | 'CrashLoopBackOff'
  | 'OOMKilled'
  | 'ImagePullBackOff'
  | 'CreateContainerConfigError'
  | 'Unschedulable'
  | 'FailedMount'
  | 'Unhealthy'
  | 'Evicted';

type PodFailure = (pod: Pod, container: Container, details: FailureDetails, now: Date) => Failure;

export const POD_FAILURES: Record<PodFailureReason, PodFailure> = {
  CrashLoopBackOff: crash(1, 'Error'),
  OOMKilled: crash(137, 'OOMKilled'),
  ImagePullBackOff: (pod, container, { message = 'not found' }, now) => {
    const image = JSON.stringify(container.image);
    const backOff = `Back-off pulling image ${image}`;
    return {
      status: statusWith(pod, container, now, 'Pending', waiting('ImagePullBackOff', backOff)),
      events: [
        aboutContainer(pod, container, 'Failed', `Failed to pull image ${image}: ${message}`),
        aboutContainer(pod, container, 'Failed', 'Error: ErrImagePull'),
        { ...aboutContainer(pod, container, 'BackOff', backOff), type: 'Normal' },
        aboutContainer(pod, container, 'Failed', 'Error: ImagePullBackOff'),
      ],
    };
  },
  CreateContainerConfigError: (pod, container, { message = missingEnvSource(container) }, now) => ({
    status: statusWith(pod, container, now, 'Pending', waiting('CreateContainerConfigError', message)),
    events: [aboutContainer(pod, container, 'Failed', `Error: ${message}`)],
  }),
  Unschedulable: (pod, _container, { message = '0/1 nodes are available: 1 Insufficient cpu.' }, now) => ({
    status: {
      phase: 'Pending',
      initContainerStatuses: undefined,
      containerStatuses: undefined,
      ...conditionsWith({ ...pod, status: {} }, now, [
        { type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message },
      ]),
    },
    events: [{ component: 'default-scheduler', reason: 'FailedScheduling', message }],
  }),
  FailedMount: (pod, _container, { message = missingVolumeSource(pod) }, now) => ({
    status: podStatus(pod, now, 'Pending', () =>
      waiting(pod.spec.initContainers ? 'PodInitializing' : 'ContainerCreating'),
    ),
    events: [{ component: 'kubelet', reason: 'FailedMount', message }],
  }),
  Unhealthy: (pod, container, { message = 'Readiness probe failed: HTTP probe failed with statuscode: 503' }, now) => ({
    status: statusWith(pod, container, now, 'Running', { ...running(now), ready: false }),
    events: [aboutContainer(pod, container, 'Unhealthy', message)],
  }),
  Evicted: (pod, _container, { message = 'The node was low on resource: memory.' }, now) => {
    const status = podStatus(pod, now, 'Failed', (each) => {
      const before = sound(pod, each, now);
      return before.started ? terminated(137, 'Error', now) : before;
    });
    const disrupted = { type: 'DisruptionTarget', status: 'True', reason: 'TerminationByKubelet', message };
    return {
      status: { ...status, reason: 'Evicted', message, ...conditionsWith({ ...pod, status }, now, [disrupted]) },
      events: [{ component: 'kubelet', reason: 'Evicted', message }],
    };
  },
};

export function podFailure(reason: PodFailureReason, pod: Pod, details: FailureDetails, now: Date): Failure {
  const { container: name = pod.spec.containers[0]!.name } = details;
  const container = containersOf(pod).find((each) => each.name === name);
  if (container === undefined) {
    const names = containersOf(pod).map((each) => each.name);
    throw new KeelsonError(`${qualifiedName(pod)} has no container "${name}"; it has ${names.join(', ')}`);
  }
  return POD_FAILURES[reason](pod, container, details, now);
}

/** A container that exits is restarted with a back-off. Under `restartPolicy: Never`, its Pod fails instead. */
function crash(usualExitCode: number, reason: string): PodFailure {
  return (pod, container, { exitCode = usualExitCode, message }, now) => {
    const exited = terminated(exitCode, reason, now);
    if ((container.restartPolicy ?? pod.spec.restartPolicy) === 'Never')
      return { status: statusWith(pod, container, now, 'Failed', exited), events: [] };
    const { name, namespace, uid } = pod.metadata;
    const id = `${name}_${namespace}(${uid})`;
    const backOff = message ?? `back-off 40s restarting failed container=${container.name} pod=${id}`;
    const fields = { ...waiting('CrashLoopBackOff', backOff), lastState: exited.state, restartCount: 3 };
    const event = `Back-off restarting failed container ${container.name} in pod ${id}`;
    return {
      status: statusWith(pod, container, now, 'Running', fields),
      events: [aboutContainer(pod, container, 'BackOff', event)],
    };
  };
}

/** The status of a Pod with one troubled container. If that is an init container, those after it have not started. */
function statusWith(pod: Pod, troubled: Container, now: Date, phase: string, fields: ContainerFields): object {
  const containers = containersOf(pod);
  const isInit = !pod.spec.containers.includes(troubled);
  return podStatus(pod, now, isInit && phase === 'Running' ? 'Pending' : phase, (each) => {
    if (each === troubled) return fields;
    if (isInit && containers.indexOf(each) > containers.indexOf(troubled)) return waiting('PodInitializing');
    const usual = sound(pod, each, now);
    return phase === 'Failed' && usual.started ? terminated(0, 'Completed', now) : usual;
  });
}

function containersOf({ spec }: Pod): Container[] {
  return [...(spec.initContainers ?? []), ...spec.containers];
}

function aboutContainer(pod: Pod, container: Container, reason: string, message: string): Failure['events'][number] {
  const list = pod.spec.containers.includes(container) ? 'containers' : 'initContainers';
  return { component: 'kubelet', reason, message, fieldPath: `spec.${list}{${container.name}}` };
}

function missingEnvSource({ name, envFrom = [], env = [] }: Container): string {
  const sources = [
    ...envFrom.map((each) => [each.secretRef, each.configMapRef]),
    ...env.map(({ valueFrom }) => [valueFrom?.secretKeyRef, valueFrom?.configMapKeyRef]),
  ];
  const [secret, configMap] = sources.find((refs) => refs.some(Boolean)) ?? [];
  return notFound(secret?.name, configMap?.name ?? name);
}

function missingVolumeSource({ spec }: Pod): string {
  const volume = spec.volumes?.find((each) => each.secret ?? each.configMap) ?? { name: 'config' };
  const cause = notFound(volume.secret?.secretName, volume.configMap?.name ?? volume.name);
  return `MountVolume.SetUp failed for volume "${volume.name}" : ${cause}`;
}

function notFound(secret: string | undefined, configMap: string): string {
  return secret === undefined ? `configmap "${configMap}" not found` : `secret "${secret}" not found`;
}
