import { describe } from 'vitest';

import { changed, DEPLOYMENT, long, POD, verdicts } from './tables.js';

const CLAIM = 'spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}';
const EPHEMERAL = `ephemeral: {volumeClaimTemplate: {${CLAIM}}}`;
const withVolume = changed(POD, 'spec', 'volumes: [{name: data}]');

describe('volumes', () => {
  verdicts(
    withVolume,
    'spec.volumes.0',
    `
    name: a.b => name
    emptyDir: {medium: Any, sizeLimit: 0}
    emptyDir: {sizeLimit: -1} => emptyDir.sizeLimit
    emptyDir: {}, hostPath: {path: /} => hostPath
    image: {reference: a}
    image: {reference: a}, emptyDir: {}
    persistentVolumeClaim: {} => persistentVolumeClaim.claimName
    persistentVolumeClaim: {claimName: Not A Name}
    gitRepo: {repository: a, directory: ../a} => gitRepo.directory
    csi: {driver: CSI.example.com}
    csi: {driver: a_b} => csi.driver
    csi: {driver: a, nodePublishSecretRef: {name: A}} => csi.nodePublishSecretRef.name
    ${EPHEMERAL}
    ephemeral: {} => ephemeral.volumeClaimTemplate
    ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce]}}} => ephemeral.volumeClaimTemplate.spec.resources.requests.storage
    ephemeral: {volumeClaimTemplate: {metadata: {name: a}, ${CLAIM}}} => ephemeral.volumeClaimTemplate.metadata.name
    ephemeral: {volumeClaimTemplate: {metadata: {name: '', labels: {a: b}}, ${CLAIM}}}
  `,
  );
  const usingOwnClaim = `volumes: [{name: a, ${EPHEMERAL}}, {name: b, persistentVolumeClaim: {claimName: web-a}}]`;
  verdicts(
    POD,
    '',
    `
    spec: {volumes: [{name: a}, {name: a}]} => spec.volumes[1].name
    spec: {${usingOwnClaim}} => spec.volumes[1].persistentVolumeClaim.claimName
    metadata: {name: ${long(252)}}, spec: {volumes: [{name: a, ${EPHEMERAL}}]} => spec.volumes[0].name
  `,
  );
  verdicts(DEPLOYMENT, 'spec.template.spec', usingOwnClaim);
});

describe('files from other objects', () => {
  verdicts(
    withVolume,
    'spec.volumes.0',
    `
    configMap: {} => configMap.name
    configMap: {name: Not A Name, defaultMode: 0777, items: [{key: a b, path: a/..b}, {key: a, path: a/..b}]}
    configMap: {name: a, defaultMode: 644} => configMap.defaultMode
    configMap: {name: a, items: [{key: a, path: /a}]} => configMap.items[0].path
    secret: {secretName: a, items: [{key: a, path: ..data}]} => secret.items[0].path
    secret: {secretName: a, items: [{path: a}]} => secret.items[0].key
    downwardAPI: {items: [{path: a, fieldRef: {fieldPath: metadata.labels}}]}
    downwardAPI: {items: [{path: a}]} => downwardAPI.items[0]
    downwardAPI: {items: [{path: a, fieldRef: {fieldPath: spec.nodeName}}]} => downwardAPI.items[0].fieldRef.fieldPath
    downwardAPI: {items: [{path: a, resourceFieldRef: {resource: limits.cpu}}]} => downwardAPI.items[0].resourceFieldRef.containerName
    projected: {sources: [{}, {clusterTrustBundle: {}, podCertificate: {}, secret: {name: a}}]}
    projected: {sources: [{configMap: {name: a}, secret: {name: a}}]} => projected.sources[0].secret
    projected: {sources: [{secret: {name: a, items: [{key: a, path: a}]}}, {configMap: {name: a, items: [{key: a, path: a}]}}]} => projected.sources[1].configMap.items[0].path
    projected: {sources: [{secret: {name: a, items: [{key: a, path: a}]}}, {serviceAccountToken: {path: a}}]}
    projected: {sources: [{serviceAccountToken: {path: ../a}}]} => projected.sources[0].serviceAccountToken.path
    projected: {sources: [{serviceAccountToken: {path: a, expirationSeconds: 599}}]} => projected.sources[0].serviceAccountToken.expirationSeconds
  `,
  );
});

describe('storage', () => {
  const iscsi = 'targetPortal: a, iqn: iqn.2001-04.com.example:disk';
  verdicts(
    withVolume,
    'spec.volumes.0',
    `
    awsElasticBlockStore: {volumeID: a, partition: 256} => awsElasticBlockStore.partition
    azureDisk: {diskName: a, diskURI: 'https://a'}
    azureDisk: {diskName: a, diskURI: 'https://a', kind: Managed} => azureDisk.diskURI
    azureDisk: {diskName: a, diskURI: 'https://a', cachingMode: ''} => azureDisk.cachingMode
    azureFile: {secretName: a} => azureFile.shareName
    cephfs: {monitors: []} => cephfs.monitors
    cinder: {volumeID: a, secretRef: {}} => cinder.secretRef.name
    fc: {wwids: [a], lun: 256}
    fc: {} => fc
    fc: {targetWWNs: [a]} => fc.lun
    flexVolume: {driver: a, options: {a.K8s.io/b: c}} => flexVolume.options[a.K8s.io/b]
    flocker: {datasetName: a, datasetUUID: a} => flocker
    gcePersistentDisk: {} => gcePersistentDisk.pdName
    glusterfs: {path: a} => glusterfs.endpoints
    hostPath: {path: relative, type: ''}
    hostPath: {path: /a/../b} => hostPath.path
    hostPath: {path: /a, type: Folder} => hostPath.type
    iscsi: {${iscsi}, initiatorName: eui.0123456789abcdef}
    iscsi: {targetPortal: a, iqn: iqn.2001-04.com.example} => iscsi.iqn
    iscsi: {${iscsi}, chapAuthSession: true} => iscsi.secretRef
    iscsi: {targetPortal: ${long(60)}, iqn: eui.0123456789abcdef, initiatorName: eui.0123456789abcdef} => iscsi.targetPortal
    nfs: {server: a, path: a} => nfs.path
    photonPersistentDisk: {} => photonPersistentDisk.pdID
    portworxVolume: {} => portworxVolume.volumeID
    quobyte: {registry: 'a:1,[::1]:2', volume: a}
    quobyte: {registry: a, volume: a} => quobyte.registry
    rbd: {monitors: [a]} => rbd.image
    scaleIO: {gateway: a, system: a} => scaleIO.volumeName
    storageos: {volumeName: a, volumeNamespace: A} => storageos.volumeNamespace
    vsphereVolume: {} => vsphereVolume.volumePath
  `,
  );
});

describe('mounts and devices', () => {
  const pod = changed(POD, 'spec', 'volumes: [{name: data}, {name: disk, persistentVolumeClaim: {claimName: a}}]');
  const data = 'name: data, mountPath: /a';
  verdicts(
    pod,
    'spec.containers.0',
    `
    volumeMounts: [{name: data, mountPath: a}, {name: data, mountPath: a/}]
    volumeMounts: [{name: date, mountPath: /a}] => volumeMounts[0].name
    volumeMounts: [{name: data}] => volumeMounts[0].mountPath
    volumeMounts: [{${data}}, {name: disk, mountPath: /a}] => volumeMounts[1].mountPath
    volumeMounts: [{${data}, subPath: /b}] => volumeMounts[0].subPath
    volumeMounts: [{${data}, subPath: b, subPathExpr: c}] => volumeMounts[0].subPathExpr
    volumeMounts: [{${data}, mountPropagation: Bidirectional}] => volumeMounts[0].mountPropagation
    volumeMounts: [{${data}, mountPropagation: Bidirectional}], securityContext: {privileged: true}
    volumeMounts: [{${data}, recursiveReadOnly: Enabled, readOnly: true}]
    volumeMounts: [{${data}, recursiveReadOnly: Enabled}] => volumeMounts[0].recursiveReadOnly
    volumeMounts: [{${data}, recursiveReadOnly: IfPossible, readOnly: true, mountPropagation: HostToContainer}] => volumeMounts[0].recursiveReadOnly
    volumeDevices: [{name: disk, devicePath: /a}]
    volumeDevices: [{name: data, devicePath: /a}] => volumeDevices[0].name
    volumeDevices: [{name: disk, devicePath: /a/..}] => volumeDevices[0].devicePath
    volumeDevices: [{name: disk, devicePath: /a}, {name: disk, devicePath: /b}] => volumeDevices[1].name
    volumeDevices: [{name: disk, devicePath: /a}], volumeMounts: [{${data}}] => volumeDevices[0].devicePath
    volumeDevices: [{name: disk, devicePath: /a}], volumeMounts: [{name: disk, mountPath: /b}] => volumeDevices[0].name
  `,
  );
  verdicts(
    changed(pod, 'spec', 'hostUsers: false'),
    'spec.containers.0',
    `volumeDevices: [{name: disk, devicePath: /a}] => volumeDevices`,
  );
});
