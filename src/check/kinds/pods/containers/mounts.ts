// A container's `volumeMounts` and `volumeDevices`.
import type { Field } from '../../../field.js';
import { all, each, oneOf, required, type Rule, unique } from '../../../rules/combinators.js';
import { descendingPath, withoutBacksteps } from '../paths.js';
import { namesOf, namesOneOf, refuseRepeats } from '../references.js';

/**
 * The rules of a container in a Pod with these volumes. `claims` names a StatefulSet's claim templates, and `dropped` the
 * volumes whose mounts the server drops.
 */
export function mountsOf(volumes: readonly Field[], claims: ReadonlySet<string>, dropped: ReadonlySet<string>): Rule {
  const isClaim = (volume: Field): boolean => volume.at('persistentVolumeClaim').isSet || volume.at('ephemeral').isSet;
  const volume = namesOneOf('volumes', new Set([...namesOf(volumes), ...claims]));
  const claim = namesOneOf('volumes that are claims', new Set([...namesOf(volumes.filter(isClaim)), ...claims]));
  const mountOfVolume = all({ name: required(volume) }, mount);
  const devices = all(
    each({ name: required(claim), devicePath: required(withoutBacksteps) }),
    unique('name'),
    unique('devicePath'),
  );
  return (container) => {
    const mounts = container.at('volumeMounts').parts.filter((field) => !dropped.has(field.at('name').text));
    for (const field of mounts) mountOfVolume(field);
    refuseRepeats(mounts, 'mountPath', 'is the path of another mount');
    if (!container.at('securityContext', 'privileged').isTrue) checkNoneIsBidirectional(mounts);
    devices(container.at('volumeDevices'));
    checkDevicesAreNotMounted(container.at('volumeDevices').parts, mounts);
  };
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
    if (!expression.isEmpty && !field.at('subPath').isEmpty) expression.refuse('may not be set beside subPath');
    if (recursive.text !== 'Enabled' && recursive.text !== 'IfPossible') return;
    if (!field.at('readOnly').isTrue) recursive.refuseValue('needs readOnly: true');
    if ((field.at('mountPropagation').value ?? 'None') !== 'None')
      recursive.refuseValue('needs mountPropagation: None');
  },
);

function checkNoneIsBidirectional(mounts: readonly Field[]): void {
  for (const propagation of mounts.map((field) => field.at('mountPropagation')))
    if (propagation.text === 'Bidirectional') propagation.refuseValue('is only for a privileged container');
}

function checkDevicesAreNotMounted(devices: readonly Field[], mounts: readonly Field[]): void {
  const [names, paths] = [namesOf(mounts), new Set(mounts.map((field) => field.at('mountPath').text))];
  for (const device of devices) {
    const [name, path] = [device.at('name'), device.at('devicePath')];
    if (names.has(name.text)) name.refuseValue('is in volumeMounts too');
    if (paths.has(path.text)) path.refuseValue('is the path of a mount too');
  }
}
