// The references of a PodSpec: to ConfigMaps, Secrets, claims and its account, and to its own ports and containers.
import { addToGroup } from '../../../core/json/data.js';
import type { Field } from '../../field.js';
import { containersOf } from '../../kinds/pods/references.js';
import type { Reference } from './by-name.js';
import { getsSidecar, type InputObject, textsAt } from './inventory.js';
import { reportDangling, reportLacking } from './report.js';

type DataKind = 'ConfigMap' | 'Secret';

const HANDLERS = [
  ['livenessProbe'],
  ['readinessProbe'],
  ['startupProbe'],
  ['lifecycle', 'postStart'],
  ['lifecycle', 'preStop'],
] as const;
/** An annotation or a label such as these asks a controller to add keys to the object. */
const FILL_IN_REQUEST = /inject|generator|replicate-from|reflects|sealedsecrets|service-account\.name/;

export function* referencesOfPod(podSpec: Field): Iterable<Reference> {
  const containers = containersOf(podSpec);
  const subPaths = new Map<string, Field[]>();
  for (const container of containers) {
    for (const mount of container.at('volumeMounts').parts)
      addToGroup(subPaths, mount.at('name').text, mount.at('subPath'));
    for (const variable of container.at('env').parts) {
      yield keyReference(variable.at('valueFrom', 'configMapKeyRef'), 'ConfigMap');
      yield keyReference(variable.at('valueFrom', 'secretKeyRef'), 'Secret');
    }
    for (const source of container.at('envFrom').parts) {
      yield dataReference(source.at('configMapRef', 'name'), 'ConfigMap');
      yield dataReference(source.at('secretRef', 'name'), 'Secret');
    }
  }
  for (const volume of podSpec.at('volumes').parts) {
    const mounted = subPaths.get(volume.at('name').text) ?? [];
    subPaths.delete(volume.at('name').text);
    yield volumeReference(volume.at('configMap', 'name'), 'ConfigMap', mounted);
    yield volumeReference(volume.at('secret', 'secretName'), 'Secret', mounted);
    for (const source of volume.at('projected', 'sources').parts) {
      yield volumeReference(source.at('configMap', 'name'), 'ConfigMap', []);
      yield volumeReference(source.at('secret', 'name'), 'Secret', []);
    }
    yield { name: volume.at('persistentVolumeClaim', 'claimName'), groupKind: 'PersistentVolumeClaim' };
  }
  for (const secret of podSpec.at('imagePullSecrets').parts)
    yield { name: secret.at('name'), groupKind: 'Secret', isOptional: true };
  // `serviceAccount` is an older name of the field.
  const account = podSpec.at(podSpec.at('serviceAccountName').isEmpty ? 'serviceAccount' : 'serviceAccountName');
  yield { name: account, groupKind: 'ServiceAccount', isOptional: account.text === 'default' };
}

function dataReference(name: Field, groupKind: DataKind): Reference {
  return { name, groupKind, isOptional: name.parent!.at('optional').isTrue };
}

function keyReference(selector: Field, kind: DataKind): Reference {
  const key = selector.at('key');
  return {
    ...dataReference(selector.at('name'), kind),
    fits: (object) => object.namesBy(keysOf).has(key.text),
    ifFound(object): void {
      if (kind === 'ConfigMap' && object.root.at('binaryData', key.text).isSet)
        reportDangling(key, `${object.toString()} has this key under binaryData, which a variable cannot read`);
      else checkKey(key, object);
    },
    ifMissing(search): boolean {
      const other = search.namesake(kind === 'Secret' ? 'ConfigMap' : 'Secret');
      if (other === undefined || search.isUsed(other) || !other.namesBy(keysOf).has(key.text)) return false;
      reportDangling(selector, `the input has no such ${kind}, but ${other.toString()} has this key`);
      return true;
    },
  };
}

/** `subPaths` are those of the volume's mounts. The kubelet mounts an empty folder for one that the volume lacks. */
function volumeReference(name: Field, kind: DataKind, subPaths: readonly Field[]): Reference {
  const items = name.parent!.at('items').parts;
  return {
    ...dataReference(name, kind),
    fits: (object) => textsAt(items, 'key').every((key) => object.namesBy(keysOf).has(key)),
    ifFound(object): void {
      for (const item of items) checkKey(item.at('key'), object);
      const files = new Set(textsAt(items, 'path').map(topFolderOf));
      for (const subPath of subPaths) {
        const top = topFolderOf(subPath.text);
        if (top === '' || top === '..data' || files.has(top)) continue;
        if (items.length > 0) reportLacking(subPath, 'the volume', 'item with the path', files);
        else checkKey(subPath, object, top);
      }
    },
  };
}

function topFolderOf(path: string): string {
  return path.split('/').find((name) => name !== '' && name !== '.') ?? '';
}

function checkKey(field: Field, object: InputObject, key: string = field.text): void {
  const keys = object.namesBy(keysOf);
  if (key !== '' && !keys.has(key) && isComplete(object)) reportLacking(field, object, 'key', keys);
}

function keysOf({ root }: InputObject): string[] {
  return ['data', 'stringData', 'binaryData'].flatMap((field) => root.at(field).parts.map(({ key }) => String(key)));
}

/** An object with no keys at all is a placeholder, which its application or a controller fills in. */
function isComplete(object: InputObject): boolean {
  return object.namesBy(keysOf).size > 0 && object.namesBy(requestsToFillIn).size === 0;
}

function requestsToFillIn({ root }: InputObject): string[] {
  const entries = [...root.at('metadata', 'annotations').parts, ...root.at('metadata', 'labels').parts];
  return entries.map(({ key }) => String(key)).filter((key) => FILL_IN_REQUEST.test(key));
}

/** Checks the names that must be found within the Pod. The kubelet looks for a probe's port only in its own container. */
export function checkWithinPod(podSpec: Field): void {
  const containers = containersOf(podSpec);
  const containerNames = new Set(textsAt(containers, 'name'));
  const selectors = podSpec
    .at('volumes')
    .parts.flatMap((volume) => [volume, ...volume.at('projected', 'sources').parts])
    .flatMap((source) => source.at('downwardAPI', 'items').parts);
  for (const container of containers) {
    const portNames = new Set(textsAt(container.at('ports').parts, 'name'));
    for (const [field, ...below] of HANDLERS) {
      for (const action of ['httpGet', 'tcpSocket']) {
        const port = container.at(field, ...below, action, 'port');
        if (/\D/.test(port.text) && !portNames.has(port.text))
          reportLacking(port, 'this container', 'port named', portNames);
      }
    }
    for (const variable of container.at('env').parts) selectors.push(variable.at('valueFrom'));
  }
  for (const selector of getsSidecar(podSpec) ? [] : selectors) {
    const name = selector.at('resourceFieldRef', 'containerName');
    if (name.text !== '' && !containerNames.has(name.text)) reportLacking(name, 'the Pod', 'container', containerNames);
  }
}
