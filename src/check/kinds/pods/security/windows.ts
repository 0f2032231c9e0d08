// The options of Windows containers, and the fields that a Pod's `os` rules out.
import { byteLength } from '../../../../core/text.js';
import type { Field } from '../../../field.js';
import {
  all,
  atMostBytes,
  each,
  fields,
  forbidden,
  oneOf,
  required,
  type Rule,
  satisfies,
  unlessEmpty,
  when,
} from '../../../rules/combinators.js';
import { dnsSubdomain } from '../../../rules/formats.js';
import { containersOf } from '../references.js';

const MAX_CREDENTIAL_SPEC_BYTES = 64 * 1024;
const NETBIOS_NAME = /^(?!\.)[^\\/:*?"<>|]{1,15}$/u;
const DNS_PART = /^[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?$/i;

function isAccount({ text }: Field): boolean {
  const [user = '', domain, ...rest] = text.split('\\').reverse();
  const isUser = /[^. ]/.test(user) && byteLength(user) <= 104 && !/["/:;|=,+*?<>@[\]]/.test(user);
  const isDomain =
    domain === undefined ||
    NETBIOS_NAME.test(domain) ||
    (domain.length < 256 && domain.split('.').every((part) => DNS_PART.test(part)));
  const hasControlCode = /[^ -~\u0080-\uffff]/.test(text);
  return isUser && isDomain && rest.length === 0 && !hasControlCode;
}

export const windowsOptions: Rule = fields({
  gmsaCredentialSpecName: dnsSubdomain,
  gmsaCredentialSpec: [satisfies(({ isEmpty }) => !isEmpty, 'is empty'), atMostBytes(MAX_CREDENTIAL_SPEC_BYTES)],
  runAsUserName: satisfies(isAccount, 'is not a Windows account, such as ContainerUser or DOMAIN\\user'),
});

const hostProcessOf = (holder: Field): Field => holder.at('securityContext', 'windowsOptions', 'hostProcess');

function checkHostProcesses(spec: Field): void {
  const ofPod = hostProcessOf(spec);
  const settings = containersOf(spec)
    .map(hostProcessOf)
    .map((own) => (own.isSet ? own : ofPod));
  for (const setting of settings)
    if (ofPod.isSet && setting.value !== ofPod.value)
      setting.given(ofPod).refuse("must be the same as the Pod's hostProcess");
  const first = settings.find(({ isTrue }) => isTrue);
  if (first === undefined) return;
  if (!ofPod.isSet && !settings.every(({ isTrue }) => isTrue))
    first.refuse('must be true for all containers or for none');
  if (!spec.at('hostNetwork').isTrue)
    first.given(spec.at('hostNetwork')).refuse("needs hostNetwork: true in the Pod's spec");
}

function ruledOutOn(os: string, ...names: readonly string[]): Rule {
  return fields(Object.fromEntries(names.map((name) => [name, forbidden(`when os.name is ${os}`)])));
}

function onOs(os: string, ofPod: Rule, ofContainer: Rule): Rule {
  const containers = each({ securityContext: ofContainer });
  return when((spec) => spec.at('os', 'name').text === os, ofPod, { containers, initContainers: containers });
}

const LINUX_ONLY = ['appArmorProfile', 'runAsGroup', 'runAsUser', 'seccompProfile', 'seLinuxOptions'];
const notOnLinux = ruledOutOn('linux', 'windowsOptions');
const emptyOnWindows = unlessEmpty(forbidden('when os.name is windows'));

/** Takes a Pod's spec. */
export const operatingSystem: Rule = all(
  { os: fields({ name: required(oneOf('linux', 'windows')) }) },
  checkHostProcesses,
  onOs('linux', fields({ securityContext: notOnLinux }), notOnLinux),
  onOs(
    'windows',
    all(ruledOutOn('windows', 'hostUsers', 'resources', 'shareProcessNamespace'), {
      hostIPC: emptyOnWindows,
      hostPID: emptyOnWindows,
      securityContext: [
        ruledOutOn('windows', ...LINUX_ONLY, 'fsGroup', 'fsGroupChangePolicy', 'seLinuxChangePolicy'),
        ruledOutOn('windows', 'supplementalGroups', 'supplementalGroupsPolicy'),
        fields({ sysctls: emptyOnWindows }),
      ],
    }),
    ruledOutOn(
      'windows',
      ...LINUX_ONLY,
      'allowPrivilegeEscalation',
      'capabilities',
      'privileged',
      'procMount',
      'readOnlyRootFilesystem',
    ),
  ),
);
