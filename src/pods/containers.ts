import type { Container, EphemeralContainer, Pod } from '../kinds/core/v1.js';

const DEFAULT_CONTAINER = 'kubectl.kubernetes.io/default-container';

/** In the order in which they start. */
export function containersOf({ spec }: Pod): (Container | EphemeralContainer)[] {
  return [...(spec?.initContainers ?? []), ...(spec?.containers ?? []), ...(spec?.ephemeralContainers ?? [])];
}

/** The container that a call is about, if it names none. */
export function defaultContainer(pod: Pod): string {
  const annotated = pod.metadata.annotations?.[DEFAULT_CONTAINER];
  return (containersOf(pod).find(({ name }) => name === annotated) ?? pod.spec.containers[0]!).name;
}

/** Whether nothing but its place in the list makes a container the default. */
export function isDefaultArbitrary(pod: Pod): boolean {
  return containersOf(pod).length > 1 && defaultContainer(pod) !== pod.metadata.annotations?.[DEFAULT_CONTAINER];
}
