// The rules of `ObjectMeta` and of label selectors, which built-in and custom kinds share.
import { isLabelKey, prefixAsName } from '../../core/names.js';
import { byteLength } from '../../core/text.js';
import type { Field } from '../field.js';
import { all, each, fields, oneOf, onUpdate, required, type Rule, satisfies, unlessEmpty } from './combinators.js';
import { dnsLabel, type Format, keyHasFormat, labelValue, QUALIFIED_NAME, qualifiedName } from './formats.js';

const MAX_ANNOTATION_BYTES = 256 * 1024;
/** The server cuts a `generateName` to this length, and adds five random characters. */
const MAX_GENERATED_PREFIX = 58;
const STANDARD_FINALIZERS = ['kubernetes', 'orphan', 'foregroundDeletion'];

export const labels: Rule = each(keyHasFormat(QUALIFIED_NAME), labelValue);

export const annotations: Rule = all(
  // The prefix of an annotation's key may have capitals, unlike a label's.
  each(keyHasFormat({ ...QUALIFIED_NAME, accepts: (key) => isLabelKey(key.toLowerCase()) })),
  (field) => {
    const bytes = field.parts.reduce((sum, { key, text }) => sum + byteLength(key + text), 0);
    if (bytes > MAX_ANNOTATION_BYTES) field.refuse(`take ${bytes} bytes in all, and may take ${MAX_ANNOTATION_BYTES}`);
  },
);

export function valuesFitOperator(requirement: Field): void {
  const [operator, values] = [
    requirement.at('operator').text,
    requirement.at('values').given(requirement.at('operator')),
  ];
  if (/^(?:Not)?In$/.test(operator) && values.isEmpty) values.refuse(`is required with the operator ${operator}`);
  if (/Exists?$/.test(operator) && !values.isEmpty) values.refuse(`may not be set with the operator ${operator}`);
}

export const labelSelector: Rule = fields({
  matchLabels: labels,
  matchExpressions: each(
    { key: qualifiedName, operator: oneOf('In', 'NotIn', 'Exists', 'DoesNotExist'), values: each(labelValue) },
    valuesFitOperator,
  ),
});

const ownerReferences: Rule = all(
  each(
    {
      apiVersion: required(satisfies(({ text }) => /^(?:[^/]*\/)?[^/]+$/.test(text), 'is not an API version')),
      kind: required(),
      name: required(),
      uid: required(),
    },
    (owner) => {
      if (/^\/?v1$/.test(owner.at('apiVersion').text) && owner.at('kind').text === 'Event')
        owner.refuse('an Event cannot own an object');
    },
  ),
  ({ parts }) => {
    // The server drops an entry that repeats an earlier one.
    const [first, ...others] = parts.filter((owner) => owner.at('controller').isTrue);
    for (const other of others.filter((owner) => !owner.equals(first!)))
      other.at('controller').refuse('only one owner may be the controller');
  },
);

const finalizers: Rule = all(each(qualifiedName), (field) => {
  const names = field.parts.map(({ text }) => text);
  if (names.includes('orphan') && names.includes('foregroundDeletion'))
    field.refuse('may not have both orphan and foregroundDeletion');
});

/** Most kinds of the core and apps groups also require a domain in a finalizer that is not Kubernetes' own. */
export const qualifiedFinalizers: Rule = each(
  satisfies(
    ({ text }) => text.includes('/') || STANDARD_FINALIZERS.includes(text),
    'needs a domain, as in example.com/cleanup',
  ),
);

const notAdded: Rule = (field) => {
  if (field.isSet && !field.old!.isSet) field.refuse('is set by the server alone; remove it', 'immutable');
};

/** A create overwrites these fields, and an update compares them with the stored ones, which may be any well-formed ones. */
const serverFields: Rule = fields({
  uid: unlessEmpty(
    satisfies(({ text }) => /^[\da-f-]{36}$/.test(text), "cannot be the stored object's UID; remove it"),
  ),
  resourceVersion: satisfies(({ text }) => /^\d*$/.test(text), "cannot be the stored object's version; remove it"),
  deletionTimestamp: notAdded,
  deletionGracePeriodSeconds: notAdded,
});

/** The rules of an object's own `metadata`. The server ignores the namespace of a cluster-scoped object. */
export function objectMeta(nameFormat: Format, isNamespaced: boolean): Rule {
  return fields(
    { namespace: isNamespaced ? unlessEmpty(dnsLabel) : [], labels, annotations, ownerReferences, finalizers },
    (metadata) => checkNames(metadata.at('name'), metadata.at('generateName'), nameFormat),
    onUpdate(serverFields),
  );
}

/** One of the names that the server may make from a `generateName`. */
export function generatedNameOf(prefix: string): string {
  return `${prefix.slice(0, MAX_GENERATED_PREFIX)}xxxxx`;
}

function checkNames(name: Field, prefix: Field, { accepts, description }: Format): void {
  if (!name.isEmpty && !accepts(name.text)) name.refuseValue(`is not ${description}`);
  // An update makes no name, and for some kinds, such as quotas, the server does not look at the prefix again.
  if (prefix.isEmpty || prefix.old !== undefined) return;
  const isValidPrefix = accepts(prefixAsName(prefix.text)) || (/^\.\.?$/.test(prefix.text) && accepts('..a'));
  const makesValidName = !name.isEmpty || accepts(generatedNameOf(prefix.text));
  if (!isValidPrefix || !makesValidName || /[/%]/.test(prefix.text))
    prefix.refuseValue(`does not start ${description}`);
}
