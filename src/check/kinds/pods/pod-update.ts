// The few changes that an update may make to a Pod.

import type { Field } from '../../field.js';
import { changesIn, keysOfEither, refuseChanges } from '../../rules/changes.js';
import { each, type Rule } from '../../rules/combinators.js';
import { MIRROR_POD } from './annotations.js';
import { namesOf } from './references.js';
import { APP_ARMOR_PREFIX } from './security/profile-annotations.js';

const REQUIRED_TERMS = ['nodeAffinity', 'requiredDuringSchedulingIgnoredDuringExecution', 'nodeSelectorTerms'] as const;

const PROBLEM =
  'cannot be changed once the Pod exists: an update may change only images, tolerations, activeDeadlineSeconds and scheduling gates';

const frozen = refuseChanges(PROBLEM);

/** For a field that an admission plugin fills in, from the cluster's state, when the manifest has none. */
const frozenIfWritten: Rule = (field) => {
  if (field.isSet && field.old?.isSet) frozen(field);
};

const containers = refuseChanges(PROBLEM, ({ path }) => path.length === 4 && path[3] === 'image');

/** The rules of the fields of the spec that are not simply frozen. Each is given the field and its older self. */
const UPDATES = new Map<string, (field: Field, old: Field) => void>([
  ['containers', containers],
  ['initContainers', containers],
  ['activeDeadlineSeconds', checkDeadlineShrinks],
  ['tolerations', checkTolerationsStay],
  ['schedulingGates', checkNoGateIsAdded],
  ['nodeSelector', checkNodeSelector],
  ['affinity', checkAffinity],
  ['overhead', frozenIfWritten],
  ['preemptionPolicy', frozenIfWritten],
  ['priority', frozenIfWritten],
  ['serviceAccountName', refuseChanges(PROBLEM, (name) => name.text === 'default' && !name.old?.isSet)],
  // The older name of `serviceAccountName` has the same value, whose change is reported once.
  ['serviceAccount', () => {}],
]);

export function checkPodUpdate(pod: Field, old: Field): void {
  const [spec, oldSpec] = [pod.at('spec'), old.at('spec')];
  for (const key of keysOfEither(spec, oldSpec)) (UPDATES.get(key) ?? frozen)(spec.at(key), oldSpec.at(key));
  const [annotations, oldAnnotations] = [pod.at('metadata', 'annotations'), old.at('metadata', 'annotations')];
  for (const key of keysOfEither(annotations, oldAnnotations)) {
    if (key === MIRROR_POD || key.startsWith(APP_ARMOR_PREFIX))
      refuseChanges('cannot be added, changed or removed once the Pod exists')(annotations.at(key));
  }
}

function checkDeadlineShrinks(deadline: Field, old: Field): void {
  if (old.isSet && (!deadline.isSet || deadline.number > old.number))
    deadline.refuse(`cannot be removed or raised above ${old.quoted} once the Pod exists`, 'immutable');
}

function checkTolerationsStay(tolerations: Field, old: Field): void {
  const kept = new Set(admittedTolerations(tolerations));
  if (admittedTolerations(old).some((toleration) => !kept.has(toleration)))
    tolerations.refuse(
      'can only be added to once the Pod exists, and that includes the two that the server adds for nodes that are not ready or unreachable',
      'immutable',
    );
}

/** Each toleration as text, without its `tolerationSeconds`, and with those that the plugin DefaultTolerationSeconds adds. */
function admittedTolerations({ parts }: Field): string[] {
  const written = parts.map((item) => ['key', 'effect', 'operator', 'value'].map((name) => item.at(name).text));
  const added = ['node.kubernetes.io/not-ready', 'node.kubernetes.io/unreachable']
    .filter(
      (taint) => !written.some(([key, effect]) => (key || taint) === taint && (effect || 'NoExecute') === 'NoExecute'),
    )
    .map((taint) => [taint, 'NoExecute', 'Exists', '']);
  return [...written, ...added].map((toleration) => JSON.stringify(toleration));
}

function checkNoGateIsAdded(gates: Field, old: Field): void {
  const names = namesOf(old.parts);
  each({
    name: (name) => {
      if (!names.has(name.text)) name.refuse('a scheduling gate cannot be added once the Pod exists', 'immutable');
    },
  })(gates);
}

/** While a scheduling gate holds a Pod back, the nodes that it may run on can be narrowed. */
function isGated(field: Field): boolean {
  return field.root.old?.at('spec', 'schedulingGates').isEmpty === false;
}

function checkNodeSelector(selector: Field, old: Field): void {
  if (!isGated(selector)) return frozen(selector);
  for (const { key } of old.parts)
    refuseChanges('cannot be changed or removed; a gated Pod may only gain entries')(selector.at(key));
}

function checkAffinity(affinity: Field, old: Field): void {
  if (!isGated(affinity)) return frozen(affinity);
  frozen(affinity.at('podAffinity'));
  frozen(affinity.at('podAntiAffinity'));
  const [terms, oldTerms] = [affinity.at(...REQUIRED_TERMS), old.at(...REQUIRED_TERMS)];
  const isKept = ({ key, parts }: Field, term: Field): boolean =>
    parts.every((requirement) => changesIn(term.at(key, requirement.key), requirement).length === 0);
  const areNarrowed =
    terms.size === oldTerms.size &&
    oldTerms.parts.every(({ key, parts }) => parts.every((list) => isKept(list, terms.at(key))));
  if (!oldTerms.isEmpty && !areNarrowed)
    terms.refuse(
      'cannot be changed, except that each term of a gated Pod may gain requirements at its end',
      'immutable',
    );
}
