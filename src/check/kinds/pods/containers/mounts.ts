// A container's `volumeMounts` and `volumeDevices`.
import type { Field } from '../../../field.js';
import { all, each, oneOf, required, type Rule, unique } from '../../../rules/combinators.js';
import { descendingPath, withoutBacksteps } from '../../../rules/paths.js';
import { namesOf, namesOneOf } from '../references.js';

/** The rules of a container in a Pod with these `volumes` of its `list`. `claims` names a StatefulSet's claim templates. */
export function mountsOf(list: Field, volumes: readonly Field[], claims: ReadonlySet<string>): Rule {
  const isClaim = (volume: Field): boolean => volume.at('persistentVolumeClaim').isSet || volume.at('ephemeral').isSet;
  const volume = namesOneOf('volumes', new Set([...namesOf(volumes), ...claims]), list);
  const claim = namesOneOf('volumes that are claims', new Set([...namesOf(volumes.filter(isClaim)), ...claims]), list);
  return all(
    {
      volumeMounts: [each({ name: required(volume) }, mount), unique('mountPath')],
      volumeDevices: [
        each({ name: required(claim), devicePath: required(withoutBacksteps) }),
        unique('name'),
        unique('devicePath'),
      ],
    },
    checkBidirectionalIsPrivileged,
    checkDevicesAreNotMounted,
  );
}

const mount = all(
  {
    mountPath: required(),
    subPath: descendingPath,
    subPathExpr: descendingPath,
    mountPropagation: oneOf('None', 'HostToContainer', 'Bidirectional'),
    recursiveReadOnly: oneOf('Disabled', 'IfPossible', 'Enabled'),
  },
  (field) => {
    const [expression, recursive] = [field.at('subPathExpr'), field.at('recursiveReadOnly')];
    if (!expression.isEmpty && !field.at('subPath').isEmpty)
      expression.given(field.at('subPath')).refuse('may not be set beside subPath');
    if (recursive.text !== 'Enabled' && recursive.text !== 'IfPossible') return;
    if (!field.at('readOnly').isTrue) recursive.given(field.at('readOnly')).refuseValue('needs readOnly: true');
    if ((field.at('mountPropagation').value ?? 'None') !== 'None')
      recursive.given(field.at('mountPropagation')).refuseValue('needs mountPropagation: None');
  },
);

function checkBidirectionalIsPrivileged(container: Field): void {
  if (container.at('securityContext', 'privileged').isTrue) return;
  for (const propagation of container.at('volumeMounts').parts.map((field) => field.at('mountPropagation')))
    if (propagation.text === 'Bidirectional')
      propagation
        .given(container.at('securityContext', 'privileged'))
        .refuseValue('is only for a privileged container');
}

function checkDevicesAreNotMounted(container: Field): void {
  const devices = container.at('volumeDevices').parts;
  if (devices.length === 0) return;
  const mounts = container.at('volumeMounts').parts;
  const [names, paths] = [namesOf(mounts), new Set(mounts.map((field) => field.at('mountPath').text))];
  for (const device of devices) {
    const [name, path] = [device.at('name'), device.at('devicePath')];
    if (names.has(name.text)) name.refuseValue('is in volumeMounts too');
    if (paths.has(path.text)) path.refuseValue('is the path of a mount too');
  }
}
