import type { Container, EphemeralContainer, Pod } from '../kinds/core/v1.js';

const DEFAULT_CONTAINER = 'kubectl.kubernetes.io/default-container';

/** A Pod's init, ordinary and ephemeral containers, in the order in which they start. */
export function containersOf({ spec }: Pod): (Container | EphemeralContainer)[] {
  return [...(spec?.initContainers ?? []), ...(spec?.containers ?? []), ...(spec?.ephemeralContainers ?? [])];
}

/**
 * The container to use when a call names none: the one in kubectl's default-container annotation, or else the first.
 */
export function defaultContainer(pod: Pod): string {
  const annotated = pod.metadata.annotations?.[DEFAULT_CONTAINER];
  return (containersOf(pod).find(({ name }) => name === annotated) ?? pod.spec.containers[0]!).name;
}

/** Whether the default container is merely the first of several. kubectl prints `Defaulted container` in that case. */
export function isDefaultArbitrary(pod: Pod): boolean {
  return containersOf(pod).length > 1 && defaultContainer(pod) !== pod.metadata.annotations?.[DEFAULT_CONTAINER];
}
