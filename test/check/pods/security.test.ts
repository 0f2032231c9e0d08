import { describe } from 'vitest';

import { changed, DEPLOYMENT, long, POD, verdicts } from './tables.js';

const CONTEXT = 'spec.containers.0.securityContext';

describe('security contexts', () => {
  verdicts(
    POD,
    CONTEXT,
    `
    runAsUser: 0, runAsNonRoot: true
    runAsUser: 2147483648 => runAsUser
    privileged: true, allowPrivilegeEscalation: false => allowPrivilegeEscalation
    capabilities: {add: [SYS_ADMIN]}, allowPrivilegeEscalation: false
    capabilities: {add: [CAP_SYS_ADMIN]}, allowPrivilegeEscalation: false => allowPrivilegeEscalation
    procMount: Unmasked => procMount
    procMount: '' => procMount
    seccompProfile: {} => seccompProfile.type
    seccompProfile: {type: Localhost, localhostProfile: ''}
    seccompProfile: {type: Localhost} => seccompProfile.localhostProfile
    seccompProfile: {type: Localhost, localhostProfile: /a} => seccompProfile.localhostProfile
    seccompProfile: {type: Unconfined, localhostProfile: a} => seccompProfile.localhostProfile
    appArmorProfile: {type: Localhost, localhostProfile: /a}
    appArmorProfile: {type: Localhost, localhostProfile: 'a '} => appArmorProfile.localhostProfile
  `,
  );
  verdicts(changed(POD, 'spec', 'hostUsers: false'), CONTEXT, 'procMount: Unmasked');
  verdicts(
    POD,
    'spec',
    `
    securityContext: {fsGroup: -1} => securityContext.fsGroup
    securityContext: {supplementalGroups: [1, -1]} => securityContext.supplementalGroups[1]
    securityContext: {fsGroupChangePolicy: Never} => securityContext.fsGroupChangePolicy
    securityContext: {supplementalGroupsPolicy: Loose} => securityContext.supplementalGroupsPolicy
    securityContext: {seLinuxChangePolicy: Recursive}
    securityContext: {seLinuxChangePolicy: MountOption} => securityContext.seLinuxChangePolicy
    securityContext: {sysctls: [{name: net/core/somaxconn}, {name: kernel.sem}]}
    securityContext: {sysctls: [{name: net..core}]} => securityContext.sysctls[0].name
    securityContext: {sysctls: [{name: a}, {name: a}]} => securityContext.sysctls[1].name
    hostNetwork: true, securityContext: {sysctls: [{name: net/core/somaxconn}]} => securityContext.sysctls[0].name
    hostIPC: true, securityContext: {sysctls: [{name: kernel.shmmax}]} => securityContext.sysctls[0].name
    hostIPC: true, securityContext: {sysctls: [{name: kernel.shm_next_id}, {name: net.a}]}
    hostPID: true, shareProcessNamespace: true => shareProcessNamespace
    hostUsers: false, hostNetwork: true => hostNetwork
  `,
  );
});

describe('operating systems', () => {
  verdicts(
    POD,
    `${CONTEXT}`,
    String.raw`
    windowsOptions: {runAsUserName: 'NT AUTHORITY\NETWORK SERVICE', gmsaCredentialSpec: a}
    windowsOptions: {runAsUserName: 'a\b\c'} => windowsOptions.runAsUserName
    windowsOptions: {runAsUserName: '.a\b'} => windowsOptions.runAsUserName
    windowsOptions: {runAsUserName: a@b} => windowsOptions.runAsUserName
    windowsOptions: {runAsUserName: ${long(105)}} => windowsOptions.runAsUserName
    windowsOptions: {gmsaCredentialSpec: ''} => windowsOptions.gmsaCredentialSpec
    windowsOptions: {gmsaCredentialSpecName: A} => windowsOptions.gmsaCredentialSpecName
    windowsOptions: {hostProcess: true} => windowsOptions.hostProcess
  `,
  );
  const hostProcess = (value: boolean) => `securityContext: {windowsOptions: {hostProcess: ${value}}}`;
  verdicts(
    POD,
    'spec',
    `
    os: {name: Linux} => os.name
    os: {name: linux}, securityContext: {windowsOptions: {}} => securityContext.windowsOptions
    os: {name: windows}, hostPID: false, securityContext: {runAsNonRoot: true, sysctls: []}
    os: {name: windows}, hostUsers: true => hostUsers
    os: {name: windows}, resources: {} => resources
    os: {name: windows}, securityContext: {supplementalGroups: []} => securityContext.supplementalGroups
    os: {name: windows}, initContainers: [{name: a, image: a, securityContext: {privileged: false}}] => initContainers[0].securityContext.privileged
    hostNetwork: true, ${hostProcess(true)}
    hostNetwork: true, ${hostProcess(true)}, initContainers: [{name: a, image: a, ${hostProcess(false)}}] => initContainers[0].securityContext.windowsOptions.hostProcess
    hostNetwork: true, initContainers: [{name: a, image: a, ${hostProcess(true)}}] => initContainers[0].securityContext.windowsOptions.hostProcess
  `,
  );
});

describe('annotations', () => {
  const APP_ARMOR = 'container.apparmor.security.beta.kubernetes.io';
  const SECCOMP = 'seccomp.security.alpha.kubernetes.io';
  const TOLERATIONS = 'scheduler.alpha.kubernetes.io/tolerations';
  const accepted = (key: string, value: string) => `annotations: {${key}: '${value}'}`;
  const refused = (key: string, value: string) => `${accepted(key, value)} => annotations[${key}]`;
  verdicts(
    POD,
    'metadata',
    `
    ${accepted(`${APP_ARMOR}/app`, 'localhost/a')}
    ${refused(`${APP_ARMOR}/app`, 'docker/default')}
    ${refused(`${APP_ARMOR}/other`, 'unconfined')}
    ${accepted(`container.${SECCOMP}/other`, 'docker/default')}
    ${refused(`${SECCOMP}/pod`, 'default')}
    ${refused(`${SECCOMP}/pod`, 'localhost/../a')}
    ${accepted('controller.kubernetes.io/pod-deletion-cost', '-08')}
    ${refused('controller.kubernetes.io/pod-deletion-cost', '+8')}
    ${refused('kubernetes.io/config.mirror', 'a')}
    ${accepted(TOLERATIONS, '[{"Key": "a", "other": 1}]')}
    ${refused(TOLERATIONS, '[{"value": "a"}]')}
    ${refused(TOLERATIONS, '[{"key": 1, "operator": "Exists"}]')}
    ${refused(TOLERATIONS, '{}')}
  `,
  );
  const profiles = 'securityContext: {seccompProfile: {type: RuntimeDefault}, appArmorProfile: {type: RuntimeDefault}}';
  verdicts(
    changed(POD, 'spec', profiles),
    'metadata',
    `
    ${accepted(`${SECCOMP}/pod`, 'docker/default')}
    ${refused(`${SECCOMP}/pod`, 'unconfined')}
    ${accepted(`${APP_ARMOR}/app`, 'unconfined')}
  `,
  );
  verdicts(
    changed(POD, 'spec.containers.0', profiles),
    'metadata',
    `
    ${refused(`container.${SECCOMP}/app`, 'unconfined')}
    ${refused(`${APP_ARMOR}/app`, 'unconfined')}
  `,
  );
  verdicts(
    changed(DEPLOYMENT, 'spec.template.spec', profiles),
    'spec.template.metadata',
    `
    ${refused(`${SECCOMP}/pod`, 'unconfined')}
    ${refused(`${APP_ARMOR}/app`, 'unconfined')}
  `,
  );
});
