// The annotations that chose seccomp and AppArmor profiles before there were fields for them.
import type { Field } from '../../../field.js';
import { type Rule, satisfies } from '../../../rules/combinators.js';
import { descendingPath } from '../../../rules/paths.js';
import { containersOf, namesOf } from '../references.js';

export const APP_ARMOR_PREFIX = 'container.apparmor.security.beta.kubernetes.io/';
const SECCOMP_PREFIX = 'container.seccomp.security.alpha.kubernetes.io/';
const POD_SECCOMP = 'seccomp.security.alpha.kubernetes.io/pod';
const LOCALHOST = 'localhost/';

const PROFILE_TYPES = new Map([
  ['runtime/default', 'RuntimeDefault'],
  ['docker/default', 'RuntimeDefault'],
  ['unconfined', 'Unconfined'],
]);

const NO_PROFILE = 'is not runtime/default, unconfined, or localhost/ and a name';

const appArmorProfile: Rule = satisfies(
  ({ text }) => ['', 'runtime/default', 'unconfined'].includes(text) || text.startsWith(LOCALHOST),
  NO_PROFILE,
);

function seccompProfile(annotation: Field): void {
  const { text } = annotation;
  if (text.startsWith(`${LOCALHOST}/`)) annotation.refuseValue('does not have a relative path after localhost/');
  else if (text.startsWith(LOCALHOST)) descendingPath(annotation);
  else if (!PROFILE_TYPES.has(text)) annotation.refuseValue(NO_PROFILE);
}

/** Takes a Pod or a template. */
export function checkProfileAnnotations(pod: Field): void {
  const annotations = pod.at('metadata', 'annotations');
  const names = namesOf(containersOf(pod.at('spec')));
  for (const annotation of annotations.parts) {
    const key = String(annotation.key);
    if (key === POD_SECCOMP || key.startsWith(SECCOMP_PREFIX)) seccompProfile(annotation);
    if (!key.startsWith(APP_ARMOR_PREFIX)) continue;
    appArmorProfile(annotation);
    if (!names.has(key.slice(APP_ARMOR_PREFIX.length))) annotation.refuse('the Pod has no container of this name');
  }
}

/** Takes a Pod or a template, and refuses an annotation that chooses another profile than a field does. */
export function checkProfilesAgree(pod: Field): void {
  const [annotations, spec] = [pod.at('metadata', 'annotations'), pod.at('spec')];
  const isPod = pod.parent === undefined;
  // The server compares a Pod's annotations with its fields only as it creates the Pod.
  if (annotations.isEmpty || (isPod && pod.old !== undefined)) return;
  checkAgreement(annotations.at(POD_SECCOMP), spec.at('securityContext', 'seccompProfile'));
  for (const container of containersOf(spec)) {
    const name = container.at('name').text;
    checkAgreement(annotations.at(SECCOMP_PREFIX + name), container.at('securityContext', 'seccompProfile'));
    const annotation = annotations.at(APP_ARMOR_PREFIX + name);
    const own = container.at('securityContext', 'appArmorProfile');
    // In a Pod, a usable annotation becomes the container's own profile, and so overrides the Pod's.
    const overrides = isPod && /^(?:runtime\/default|unconfined|localhost\/\S(?:.*\S)?)$/s.test(annotation.text);
    checkAgreement(annotation, own.isSet || overrides ? own : spec.at('securityContext', 'appArmorProfile'));
  }
}

function checkAgreement(annotation: Field, profile: Field): void {
  if (!annotation.isSet || !profile.isSet) return;
  const type = profile.at('type').text;
  const agrees =
    type === 'Localhost'
      ? annotation.text === LOCALHOST + profile.at('localhostProfile').text
      : PROFILE_TYPES.get(annotation.text) === type;
  if (!agrees) annotation.refuseValue(`is another profile than the security context's ${profile.key}`);
}
