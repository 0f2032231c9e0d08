// The fields of a Pod's spec that a server drops, with no word to the client, while their feature gate is off.
import type { Field } from '../../field.js';
import { all, each, fields, type Rule, since, when } from '../../rules/combinators.js';
import { containersOf, isSidecar, namesOf } from './references.js';

/** Among the defaults, removes a field as the server does, and warns. The gate is on from Kubernetes 1.`onSince`. */
export function gatedBy(gate: string, onSince: number = Infinity): Rule {
  const until = onSince === Infinity ? '' : ` before Kubernetes 1.${onSince}`;
  return (field) => {
    if (!field.isSet || field.subject.minorVersion >= onSince) return;
    field.refuse(
      `the server drops this without the feature gate ${gate}, which is off by default${until}`,
      'no-effect',
    );
    field.set(undefined);
  };
}

/** For a gated field whose loss leaves its parent without a value, so that the server refuses the object. */
export function needsFeatureGate(gate: string): Rule {
  return (field) => field.refuse(`needs the feature gate ${gate}, which is off by default`);
}

/** Runs rules that drop fields from a mapping, and drops the mapping too if they leave nothing of it. */
function prunedAfter(rule: Rule): Rule {
  return (field) => {
    if (field.isEmpty) return;
    rule(field);
    if (field.isEmpty) field.set(undefined);
  };
}

const hook = fields({ sleep: gatedBy('PodLifecycleSleepAction', 30) });
const restartRules = gatedBy('ContainerRestartRules');

const container = fields({
  lifecycle: prunedAfter(fields({ postStart: hook, preStop: hook, stopSignal: gatedBy('ContainerStopSignals') })),
  resizePolicy: gatedBy('InPlacePodVerticalScaling', 33),
  resources: fields({ claims: gatedBy('DynamicResourceAllocation', 34) }),
  restartPolicyRules: restartRules,
  securityContext: fields({ procMount: when(({ text }) => text !== 'Default', gatedBy('ProcMountType', 33)) }),
  volumeMounts: each({ recursiveReadOnly: gatedBy('RecursiveReadOnlyMounts', 31) }),
});

const labelKeys = gatedBy('MatchLabelKeysInPodAffinity', 31);
const affinityTerm = fields({ matchLabelKeys: labelKeys, mismatchLabelKeys: labelKeys });

const podAffinity = fields({
  requiredDuringSchedulingIgnoredDuringExecution: each(affinityTerm),
  preferredDuringSchedulingIgnoredDuringExecution: each({ podAffinityTerm: affinityTerm }),
});

const projection = fields({
  clusterTrustBundle: gatedBy('ClusterTrustBundleProjection'),
  podCertificate: gatedBy('PodCertificateRequest'),
});

/** Older servers refuse a container's own restart policy, and do not drop it. */
const ownRestartPolicy = since(34, { restartPolicy: restartRules });

/** The server drops an image volume as a whole, together with its mounts. */
function dropImageVolumes(spec: Field): void {
  const volumes = spec.at('volumes').parts.filter((volume) => volume.at('image').isSet);
  if (volumes.length === 0) return;
  const names = namesOf(volumes);
  for (const mount of containersOf(spec).flatMap((field) => field.at('volumeMounts').parts))
    if (names.has(mount.at('name').text)) mount.set(undefined);
  for (const volume of volumes) gatedBy('ImageVolume')(volume);
}

export const dropGatedFields: Rule = all(dropImageVolumes, {
  affinity: fields({ podAffinity, podAntiAffinity: podAffinity }),
  containers: each(container, ownRestartPolicy),
  initContainers: each(
    container,
    when((field) => !isSidecar(field), ownRestartPolicy),
  ),
  hostnameOverride: gatedBy('HostnameOverride'),
  hostUsers: gatedBy('UserNamespacesSupport', 33),
  resourceClaims: gatedBy('DynamicResourceAllocation', 34),
  resources: gatedBy('PodLevelResources', 34),
  securityContext: fields({
    seLinuxChangePolicy: gatedBy('SELinuxChangePolicy', 33),
    supplementalGroupsPolicy: gatedBy('SupplementalGroupsPolicy', 33),
  }),
  volumes: each({ projected: fields({ sources: each(projection) }) }),
});
