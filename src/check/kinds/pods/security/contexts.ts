// The `securityContext` of a Pod and of a container, and the node's namespaces that a Pod shares.
import type { Field } from '../../../field.js';
import {
  all,
  atMostBytes,
  between,
  each,
  fields,
  forbidden,
  oneOf,
  present,
  required,
  type Rule,
  satisfies,
  since,
  type Shape,
  unique,
  when,
} from '../../../rules/combinators.js';
import { descendingPath } from '../../../rules/paths.js';
import { containersOf } from '../references.js';
import { windowsOptions } from './windows.js';

const MAX_PATH_BYTES = 4095;
const SYSCTL_SEGMENT = /^[a-z\d](?:[a-z\d_-]*[a-z\d])?$/;

/** The sysctls that belong to a namespace, by the field with which a Pod takes the node's namespace instead. */
const NAMESPACED_SYSCTLS = {
  hostNetwork: /^net\./,
  hostIPC: /^(?:fs\.mqueue\.|kernel\.(?:sem|shm(?:all|max|mni|_rmid_forced)?|msg(?:max|mnb|mni)?)$)/,
};

const id = between(0, 2 ** 31 - 1);

function profile(localhostProfile: Rule): Rule {
  return all(
    { type: required(oneOf('RuntimeDefault', 'Localhost', 'Unconfined')) },
    when((field) => field.at('type').text === 'Localhost', { localhostProfile }),
    when((field) => field.at('type').text !== 'Localhost', {
      localhostProfile: forbidden('unless type is Localhost', 'type'),
    }),
  );
}

export const unpadded: Rule = satisfies(({ text }) => text === text.trim(), 'has white space at its start or end');

const SHARED: Shape = {
  runAsUser: id,
  runAsGroup: id,
  seccompProfile: profile(present(descendingPath)),
  appArmorProfile: profile(required(unpadded, atMostBytes(MAX_PATH_BYTES))),
  windowsOptions,
};

export const containerSecurityContext: Rule = fields(
  { ...SHARED, procMount: oneOf('Default', 'Unmasked') },
  (context) => {
    const escalation = context.at('allowPrivilegeEscalation');
    if (escalation.value !== false) return;
    if (context.at('privileged').isTrue)
      escalation.given(context.at('privileged')).refuse('cannot be false in a privileged container');
    // The server knows only this spelling, and lets `SYS_ADMIN` pass.
    if (context.at('capabilities', 'add').parts.some(({ text }) => text === 'CAP_SYS_ADMIN'))
      escalation
        .given(context.at('capabilities', 'add'))
        .refuse('cannot be false in a container that adds CAP_SYS_ADMIN');
  },
);

const sysctlName = satisfies(
  ({ text }) => text.length <= 253 && text.split(/[./]/).every((segment) => SYSCTL_SEGMENT.test(segment)),
  'is not the name of a sysctl, such as net.core.somaxconn',
);

export const podSecurityContext: Rule = fields({
  ...SHARED,
  fsGroup: id,
  fsGroupChangePolicy: oneOf('Always', 'OnRootMismatch'),
  // `MountOption` needs the feature gate SELinuxMount, which is off by default.
  seLinuxChangePolicy: oneOf('Recursive'),
  supplementalGroups: each(id),
  supplementalGroupsPolicy: oneOf('Merge', 'Strict'),
  sysctls: [each({ name: required(sysctlName) }), unique('name')],
});

function notTrueWhen(cause: string, value: boolean): Rule {
  return (field) => {
    if (field.isTrue) field.given(field.parent!.at(cause)).refuse(`cannot be true when ${cause} is ${value}`);
  };
}

const hasOwnUsers = (spec: Field): boolean => spec.at('hostUsers').value === false;
const withOwnUsers = notTrueWhen('hostUsers', false);

/** Takes a Pod's spec. */
export const hostNamespaces: Rule = all(
  when((spec) => spec.at('hostPID').isTrue, { shareProcessNamespace: notTrueWhen('hostPID', true) }),
  when(
    hasOwnUsers,
    { hostNetwork: withOwnUsers, hostPID: withOwnUsers, hostIPC: withOwnUsers },
    since(34, checkNoDevices),
  ),
  when((spec) => !hasOwnUsers(spec), checkProcIsMasked),
  checkSysctlsAreOwn,
);

function checkNoDevices(spec: Field): void {
  for (const devices of containersOf(spec).map((container) => container.at('volumeDevices')))
    if (!devices.isEmpty) devices.given(spec.at('hostUsers')).refuse('may not be set when hostUsers is false');
}

function checkProcIsMasked(spec: Field): void {
  for (const procMount of containersOf(spec).map((container) => container.at('securityContext', 'procMount')))
    if (procMount.text === 'Unmasked')
      procMount.given(spec.at('hostUsers')).refuseValue("needs hostUsers: false in the Pod's spec");
}

function checkSysctlsAreOwn(spec: Field): void {
  for (const name of spec.at('securityContext', 'sysctls').parts.map((sysctl) => sysctl.at('name'))) {
    // In a name whose first separator is a slash, slashes and dots change places.
    const isSlashed = /^[^.]*\//.test(name.text);
    const dotted = isSlashed ? name.text.replace(/[./]/g, (separator) => (separator === '.' ? '/' : '.')) : name.text;
    for (const [shared, sysctls] of Object.entries(NAMESPACED_SYSCTLS))
      if (spec.at(shared).isTrue && sysctls.test(dotted))
        name.given(spec.at(shared)).refuseValue(`may not be set when ${shared} is true`);
  }
}
