// CustomResourceDefinitions, apart from their schemas.
import { parseRequestUri } from '../../../core/formats/request-uri.js';
import type { Field } from '../../field.js';
import {
  all,
  atMostBytes,
  each,
  fields,
  forbidden,
  immutable,
  oneOf,
  present,
  required,
  type Rule,
  satisfies,
  since,
  unique,
  unlessEmpty,
  when,
} from '../../rules/combinators.js';
import { DNS_1035_LABEL, dnsSubdomain, hasFormat, KIND } from '../../rules/formats.js';
import { webhookClientConfig } from '../../rules/webhook-client.js';
import type { Family } from '../kind-rules.js';
import { checkNewRules } from './new-rules.js';
import { selectableFields } from './selectable-fields.js';

const APPROVAL = 'api-approved.kubernetes.io';

const label: Rule = hasFormat(DNS_1035_LABEL);

const names: Rule = fields(
  {
    plural: required(label),
    singular: unlessEmpty(label),
    kind: [required(hasFormat(KIND)), immutable],
    listKind: unlessEmpty(hasFormat(KIND)),
    shortNames: each(label),
    categories: each(label),
  },
  (field) => {
    const [kind, listKind] = [field.at('kind'), field.at('listKind')];
    if (!listKind.isEmpty && listKind.text === kind.text) listKind.refuse('may not be the same as kind');
    if (listKind.isEmpty && KIND.accepts(kind.text) && !KIND.accepts(`${kind.text}List`))
      kind.refuseValue('is too long for the default listKind, which adds "List"');
  },
);

function jsonPathUnder(...roots: readonly string[]): Rule {
  return satisfies(
    ({ text }) => roots.some((root) => text.startsWith(root)),
    `does not start with ${roots.map((root) => `"${root}"`).join(' or ')}`,
  );
}

const version: Rule = fields({
  name: required(label),
  deprecationWarning: [
    when((warning) => !warning.parent!.at('deprecated').isTrue, forbidden('unless the version is deprecated')),
    satisfies(({ text }) => /^[\p{L}\p{M}\p{N}\p{P}\p{S} ]+$/u.test(text), 'is not one line of printable text'),
    atMostBytes(256),
  ],
  schema: (schema) => {
    const hadAll = schema.root.old
      ?.at('spec', 'versions')
      .parts.every((each) => each.at('schema', 'openAPIV3Schema').isSet);
    // An update of a CRD from apiextensions.k8s.io/v1beta1 may go on without schemas.
    if (hadAll !== false) present()(schema.at('openAPIV3Schema'));
  },
  subresources: fields({
    scale: fields({
      specReplicasPath: required(jsonPathUnder('.spec.')),
      statusReplicasPath: required(jsonPathUnder('.status.')),
      labelSelectorPath: unlessEmpty(jsonPathUnder('.spec.', '.status.')),
    }),
  }),
  additionalPrinterColumns: each({
    name: required(),
    type: required(oneOf('boolean', 'date', 'integer', 'number', 'string')),
    format: oneOf('', 'byte', 'date', 'date-time', 'double', 'float', 'int32', 'int64', 'password'),
    jsonPath: required(jsonPathUnder('.')),
  }),
  selectableFields: since(31, selectableFields),
});

const versions: Rule = required(each(version), unique('name'), (list) => {
  const [stored, ...others] = list.parts.filter(isStorageVersion);
  if (stored === undefined) list.refuse('needs one version with storage: true');
  for (const other of others) other.at('storage').refuse('may be true in only one version');
  const wasStored = list.old?.parts.find(isStorageVersion)?.at('name');
  if (wasStored !== undefined && !list.parts.some((each) => each.at('name').text === wasStored.text))
    list.refuse(
      `must keep ${wasStored.quoted}, in which objects are stored, until they are migrated and it has left status.storedVersions`,
      'immutable',
    );
});

function isStorageVersion(each: Field): boolean {
  return each.at('storage').isTrue;
}

/** A new CRD may have a placeholder such as `Cg==`, but an update may not put one in the place of a sound or absent bundle. */
function checkCaBundle(bundle: Field): void {
  const isPlaceholder = ({ text }: Field): boolean =>
    text !== '' && !atob(text).includes('-----BEGIN CERTIFICATE-----');
  if (bundle.old !== undefined && isPlaceholder(bundle) && !isPlaceholder(bundle.old))
    bundle.refuse('holds no PEM certificate; leave it out if something else fills it in');
}

const webhook: Rule = fields({
  clientConfig: present(webhookClientConfig, { caBundle: since(31, checkCaBundle) }),
  conversionReviewVersions: required(each(label), unique(), (list) => {
    const isUsable = ({ parts }: Field): boolean => parts.some(({ text }) => text === 'v1' || text === 'v1beta1');
    const wasUnusable = list.old !== undefined && !list.old.isEmpty && !isUsable(list.old);
    if (!isUsable(list) && !wasUnusable) list.refuse('must have v1 or v1beta1');
  }),
});

const onlyForWebhook: Rule = forbidden('unless strategy is Webhook', 'strategy');

const conversion: Rule = fields({ strategy: required(oneOf('None', 'Webhook')) }, (field) => {
  const rule =
    field.at('strategy').text === 'Webhook'
      ? present(webhook)
      : fields({ clientConfig: onlyForWebhook, conversionReviewVersions: unlessEmpty(onlyForWebhook) });
  rule(field.at('webhook'));
});

const spec: Rule = fields({
  group: required(
    dnsSubdomain,
    satisfies(({ text }) => text.includes('.'), 'is not a domain with a dot, such as shop.example'),
  ),
  names,
  scope: [required(oneOf('Cluster', 'Namespaced')), immutable],
  versions,
  conversion,
  preserveUnknownFields: (field) => {
    if (field.isTrue && !field.old?.isTrue)
      field.refuse("may not be true; set x-kubernetes-preserve-unknown-fields in each version's schema");
  },
});

function checkName(crd: Field): void {
  const [plural, group] = [crd.at('spec', 'names', 'plural').text, crd.at('spec', 'group').text];
  for (const name of [crd.at('metadata', 'name'), crd.at('metadata', 'generateName')]) {
    const isWrong = name.text !== `${plural}.${group}` && (name.key === 'name' || !name.isEmpty);
    if (isWrong && plural && group)
      name.refuse(`must be ${plural}.${group}, which is spec.names.plural and spec.group`);
  }
}

/** A group of the Kubernetes project's needs a link to its API review. An update may keep what the CRD had. */
function checkApproval(crd: Field): void {
  if (!/(?:^|\.)(?:k8s|kubernetes)\.io$/.test(crd.at('spec', 'group').text)) return;
  const approval = crd.at('metadata', 'annotations', APPROVAL);
  const faultOf = ({ text }: Field): string | undefined => {
    if (text === '') return 'is required in a group under k8s.io or kubernetes.io';
    return text.startsWith('unapproved') || parseRequestUri(text)?.host ? undefined : 'is not a URL';
  };
  const fault = faultOf(approval);
  if (fault !== undefined && fault !== (approval.old && faultOf(approval.old)))
    approval.refuse(`${fault}; give the URL of the API's approval, or a reason that starts with "unapproved"`);
}

export const CRDS: Family = {
  'CustomResourceDefinition.apiextensions.k8s.io': {
    isClusterScoped: true,
    validate: all({ spec }, checkName, checkApproval),
    validateCel: checkNewRules,
  },
};
