// The rules that a Pod and a template share. Each kind has its own choices for `restartPolicy`.
import type { Field } from '../../field.js';
import { isWrittenIn } from '../../rules/changes.js';
import { between, each, fields, unlessEmpty } from '../../rules/combinators.js';
import { dnsSubdomain, qualifiedName } from '../../rules/formats.js';
import { annotations, labels } from '../../rules/metadata.js';
import { overhead } from '../../rules/resource-lists.js';
import { checkPodAnnotations } from './annotations.js';
import { checkContainers } from './containers/containers.js';
import { mountsOf } from './containers/mounts.js';
import { dns } from './dns.js';
import { podResources, resourceClaims } from './pod-resources.js';
import { scheduling } from './scheduling.js';
import { hostNamespaces, podSecurityContext } from './security/contexts.js';
import { checkProfilesAgree } from './security/profile-annotations.js';
import { operatingSystem } from './security/windows.js';
import { checkVolumes } from './volumes/volumes.js';

const podSpec = fields(
  {
    activeDeadlineSeconds: between(1, 2 ** 31 - 1),
    overhead,
    readinessGates: each({ conditionType: qualifiedName }),
    resourceClaims,
    runtimeClassName: dnsSubdomain,
    securityContext: podSecurityContext,
  },
  checkServiceAccountName,
  dns,
  hostNamespaces,
  operatingSystem,
  podResources,
  scheduling,
);

/** Both fields have the name by now, so a fault is reported at the one that the author wrote. */
function checkServiceAccountName(spec: Field): void {
  const name = spec.at('serviceAccountName');
  unlessEmpty(dnsSubdomain)(isWrittenIn(spec.subject.object, name) ? name : spec.at('serviceAccount'));
}

/** Takes a Pod or a template. `claims` names a StatefulSet's claim templates, which replace volumes of the same name. */
export function checkPod(pod: Field, claims: ReadonlySet<string> = new Set()): void {
  const spec = pod.at('spec');
  const volumes = spec.at('volumes').parts.filter((volume) => !claims.has(volume.at('name').text));
  checkPodAnnotations(pod);
  checkProfilesAgree(pod);
  checkContainers(spec, mountsOf(spec.at('volumes'), volumes, claims));
  checkVolumes(volumes);
  podSpec(spec);
}

/** The server validates no more of a template's metadata than its labels and annotations. */
export function checkTemplateMetadata(template: Field): void {
  labels(template.at('metadata', 'labels'));
  annotations(template.at('metadata', 'annotations'));
}

export function podTemplate(template: Field): void {
  checkTemplateMetadata(template);
  checkPod(template);
}
