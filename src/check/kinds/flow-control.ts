// API Priority and Fairness: FlowSchemas and PriorityLevelConfigurations.
import { getOwn } from '../../core/json/data.js';
import type { DecodedObject } from '../../schema/decode.js';
import { Field } from '../field.js';
import { changesIn } from '../rules/changes.js';
import {
  all,
  atLeast,
  between,
  defaultsTo,
  each,
  fields,
  oneOf,
  required,
  type Rule,
  satisfies,
  unlessEmpty,
  when,
} from '../rules/combinators.js';
import { dnsLabel, dnsSubdomain } from '../rules/formats.js';
import { atLeastOneOf, union, wildcardAlone } from '../rules/unions.js';
import type { Family } from './kind-rules.js';

const [DEFAULT_QUEUES, DEFAULT_HAND_SIZE] = [64, 8];
/** A hand of queues is dealt from a hash of this many bits. */
const HASH_BITS = 60;

const unlessWildcard = (rule: Rule): Rule => when(({ text }) => text !== '*', rule);
const isNamedExempt = ({ root }: Field): boolean => root.at('metadata', 'name').text === 'exempt';

const verbs: Rule = required(
  wildcardAlone,
  each(oneOf('get', 'list', 'watch', 'create', 'update', 'patch', 'delete', 'deletecollection', 'proxy', '*')),
);

const subject: Rule = all(union('kind', { User: 'user', Group: 'group', ServiceAccount: 'serviceAccount' }), {
  user: fields({ name: required() }),
  group: fields({ name: required() }),
  serviceAccount: fields({ name: required(unlessWildcard(dnsSubdomain)), namespace: required(dnsLabel) }),
});

const resourceRule: Rule = fields(
  {
    verbs,
    apiGroups: required(wildcardAlone),
    resources: required(wildcardAlone),
    namespaces: [wildcardAlone, each(unlessWildcard(dnsLabel))],
  },
  atLeastOneOf('namespaces', 'clusterScope'),
);

const urlPattern: Rule = satisfies(
  ({ text }) => text.startsWith('/') && !/ |\/\/|\*/.test(text.replace(/\/\*$/, '/')),
  'is not a path such as /healthz or /healthz/*',
);

const flowSchemaSpec: Rule = fields({
  priorityLevelConfiguration: fields({ name: required(dnsSubdomain) }),
  matchingPrecedence: unlessEmpty(
    between(1, 10_000),
    satisfies((field) => field.number !== 1 || isNamedExempt(field), 'is kept for the FlowSchema named exempt'),
  ),
  distinguisherMethod: fields({ type: required(oneOf('ByUser', 'ByNamespace')) }),
  rules: each(
    {
      subjects: required(each(subject)),
      resourceRules: each(resourceRule),
      nonResourceRules: each({ verbs, nonResourceURLs: required(wildcardAlone, each(unlessWildcard(urlPattern))) }),
    },
    atLeastOneOf('resourceRules', 'nonResourceRules'),
  ),
});

const queuing: Rule = fields(
  { queues: unlessEmpty(between(1, 10_000_000)), handSize: atLeast(0), queueLengthLimit: atLeast(0) },
  (field) => {
    const hand = field.at('handSize');
    const [queues, handSize] = [field.at('queues').number || DEFAULT_QUEUES, hand.number || DEFAULT_HAND_SIZE];
    const most = Math.min(queues, Math.floor(HASH_BITS / Math.log2(queues)));
    const isSecret = hand.isSecret || field.at('queues').isSecret;
    if (handSize > most)
      hand.refuse(
        isSecret
          ? 'is too large for the number of queues'
          : `is ${handSize}, and may be at most ${most} with ${queues} queues`,
      );
  },
);

const shares = { nominalConcurrencyShares: atLeast(0), lendablePercent: between(0, 100) };

const priorityLevelSpec: Rule = fields(
  {
    exempt: fields(shares),
    limited: fields({
      ...shares,
      borrowingLimitPercent: atLeast(0),
      limitResponse: all(union('type', { Queue: 'queuing', Reject: undefined }), { queuing }),
    }),
  },
  union('type', { Limited: 'limited', Exempt: undefined }),
  (spec) => {
    const [type, exempt] = [spec.at('type'), spec.at('exempt')];
    if (isNamedExempt(spec) !== (type.text === 'Exempt'))
      type.refuse('is Exempt for the level named exempt, and for no other');
    if (type.text === 'Limited' && exempt.isSet) exempt.refuse('may not be set when type is Limited');
  },
);

function everythingFor(...groups: string[]): DecodedObject {
  return {
    subjects: groups.map((name) => ({ kind: 'Group', group: { name } })),
    resourceRules: [{ verbs: ['*'], apiGroups: ['*'], resources: ['*'], namespaces: ['*'], clusterScope: true }],
    nonResourceRules: [{ verbs: ['*'], nonResourceURLs: ['*'] }],
  };
}

/** The server keeps objects of these names in every cluster, and takes no other spec for them. */
const MANDATORY_SCHEMAS: Record<string, DecodedObject> = {
  exempt: {
    priorityLevelConfiguration: { name: 'exempt' },
    matchingPrecedence: 1,
    rules: [everythingFor('system:masters')],
  },
  'catch-all': {
    priorityLevelConfiguration: { name: 'catch-all' },
    matchingPrecedence: 10_000,
    distinguisherMethod: { type: 'ByUser' },
    rules: [everythingFor('system:unauthenticated', 'system:authenticated')],
  },
};

/** The level named `exempt` is mandatory too, but only its `type` is fixed. */
const MANDATORY_LEVELS: Record<string, DecodedObject> = {
  'catch-all': {
    type: 'Limited',
    limited: { nominalConcurrencyShares: 5, lendablePercent: 0, limitResponse: { type: 'Reject' } },
  },
};

function fixedByName(specs: Readonly<Record<string, DecodedObject>>): Rule {
  return (spec) => {
    const name = spec.root.at('metadata', 'name').text;
    const fixed = getOwn(specs, name);
    for (const field of fixed ? changesIn(spec, Field.placedAt(spec.subject, spec.path, fixed)) : [])
      field.refuse(`differs from the spec that the server fixes for ${name}; give this object another name`);
  };
}

export const FLOW_CONTROL: Family = {
  'FlowSchema.flowcontrol.apiserver.k8s.io': {
    isClusterScoped: true,
    hasQualifiedFinalizers: true,
    validate: fields({ spec: [flowSchemaSpec, fixedByName(MANDATORY_SCHEMAS)] }),
  },
  'PriorityLevelConfiguration.flowcontrol.apiserver.k8s.io': {
    isClusterScoped: true,
    hasQualifiedFinalizers: true,
    defaults: fields({ spec: fields({ limited: fields({ lendablePercent: defaultsTo(0) }) }) }),
    validate: fields({ spec: [priorityLevelSpec, fixedByName(MANDATORY_LEVELS)] }),
  },
};
