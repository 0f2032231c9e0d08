// A Pod's `containers` and `initContainers`.
import type { Field } from '../../../field.js';
import {
  all,
  each,
  fields,
  forbidden,
  oneOf,
  refuseRepeats,
  required,
  type Rule,
  satisfies,
  unique,
  when,
} from '../../../rules/combinators.js';
import { dnsLabel } from '../../../rules/formats.js';
import { containersOf, isSidecar, MAX_CANDIDATES, namesOf } from '../references.js';
import { containerSecurityContext } from '../security/contexts.js';
import { env, envFrom } from './env.js';
import { checkHostPorts, ports } from './ports.js';
import { lifecycleWithin, probes } from './probes.js';
import { claimsAmong, requestsAndLimits } from './resources.js';

/** A patch that misspells a container's name adds a container, which then lacks an image. */
function image(field: Field): void {
  if (!field.isEmpty) return;
  const [added, list] = [field.parent!, field.parent!.parent!];
  const [layer = 0, layerOfList = 0] = [added, list].map(({ path }) => field.subject.lastWriteTo(path)?.layer);
  if (layer <= layerOfList || list.size > MAX_CANDIDATES) return field.refuse('is required');
  const name = added.at('name');
  const others = namesOf(list.parts.filter(({ key }) => key !== added.key));
  field.refuse(
    `is required; the patch adds a container, since none is named ${name.quoted}${name.suggest([...others])}`,
  );
}

const container = fields(
  {
    name: required(dnsLabel),
    image,
    imagePullPolicy: oneOf('Always', 'IfNotPresent', 'Never'),
    terminationMessagePolicy: oneOf('File', 'FallbackToLogsOnError'),
    env,
    envFrom,
    ports,
    resources: requestsAndLimits,
    resizePolicy: [
      each({
        resourceName: required(oneOf('cpu', 'memory')),
        restartPolicy: required(oneOf('NotRequired', 'RestartContainer')),
      }),
      unique('resourceName'),
    ],
    securityContext: containerSecurityContext,
  },
  probes,
);

const onlyInSidecars = forbidden('in an init container, unless its restartPolicy is Always', 'restartPolicy');

/** What sets containers, init containers and ephemeral containers apart. */
const containerLists = fields({
  containers: required(each({ restartPolicy: forbidden('except in an init container') })),
  initContainers: each(
    { restartPolicy: oneOf('Always') },
    when((initContainer) => !isSidecar(initContainer), {
      lifecycle: onlyInSidecars,
      livenessProbe: onlyInSidecars,
      readinessProbe: onlyInSidecars,
      startupProbe: onlyInSidecars,
    }),
  ),
  ephemeralContainers: (list) => {
    if (!list.isEmpty)
      list.refuse('may not be set: ephemeral containers are added to a running Pod, as by kubectl debug');
  },
});

const resizeWithoutRestart = each({
  restartPolicy: satisfies(
    ({ text }) => text !== 'RestartContainer',
    "cannot be used when the Pod's restartPolicy is Never",
  ),
});

/** Checks the containers of a Pod's spec. `mounts` are the rules that depend on its volumes. */
export function checkContainers(spec: Field, mounts: Rule): void {
  const inThisPod = all(container, mounts, {
    lifecycle: lifecycleWithin(spec.at('terminationGracePeriodSeconds')),
    resources: fields({ claims: claimsAmong(spec.at('resourceClaims')) }),
    resizePolicy: spec.at('restartPolicy').text === 'Never' ? resizeWithoutRestart : [],
  });
  const containers = containersOf(spec);
  containerLists(spec);
  for (const field of containers) inThisPod(field);
  refuseRepeats(containers, 'name', 'is the name of another container');
  checkHostPorts(spec);
}
