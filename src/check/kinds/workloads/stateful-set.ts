// StatefulSets.
import type { Field } from '../../field.js';
import { isWrittenIn, keepsStoredDefault, refuseChanges } from '../../rules/changes.js';
import {
  all,
  atLeast,
  defaultsTo,
  each,
  fields,
  onCreate,
  oneOf,
  required,
  since,
  unlessEmpty,
  when,
} from '../../rules/combinators.js';
import { DNS_LABEL, dnsLabel } from '../../rules/formats.js';
import type { Family } from '../kind-rules.js';
import { checkPodAnnotations } from '../pods/annotations.js';
import { podTemplateDefaults, resourcesDefaults } from '../pods/defaults.js';
import { gatedBy } from '../pods/feature-gates.js';
import { checkPod, checkTemplateMetadata } from '../pods/pod-spec.js';
import { namesOf } from '../pods/references.js';
import { claimSpec, claimSpecDefaults } from '../storage/claim-spec.js';
import { appsSelector, runsForever } from './selector.js';

const retention = unlessEmpty(oneOf('Retain', 'Delete'));

const frozen = refuseChanges(
  'cannot be changed once the StatefulSet exists: an update may change only the replicas, the template and the policies for updates and for keeping claims',
);

/** The server adds `rollingUpdate` only to a strategy that has no type. */
function defaultUpdateStrategy(strategy: Field): void {
  const [type, rollingUpdate] = [strategy.at('type'), strategy.at('rollingUpdate')];
  keepsStoredDefault(rollingUpdate);
  if (type.isEmpty && !rollingUpdate.isSet) rollingUpdate.set({ partition: 0 });
  defaultsTo('RollingUpdate')(type);
}

const ignored = (field: Field): void => field.set(undefined);

const defaults = fields({
  podManagementPolicy: defaultsTo('OrderedReady'),
  revisionHistoryLimit: defaultsTo(10),
  // The controller replaces a Pod's hostname and subdomain, so the server does not validate them.
  template: all(podTemplateDefaults, { spec: fields({ hostname: ignored, subdomain: ignored }) }),
  updateStrategy: all(defaultUpdateStrategy, {
    rollingUpdate: fields({ maxUnavailable: gatedBy('MaxUnavailableStatefulSet') }),
  }),
  volumeClaimTemplates: each({
    // The server does not store these two.
    apiVersion: ignored,
    kind: ignored,
    spec: all(claimSpecDefaults, { resources: resourcesDefaults }),
    status: fields({ phase: defaultsTo('Pending') }),
  }),
});

const updateStrategy = fields(
  { type: oneOf('RollingUpdate', 'OnDelete'), rollingUpdate: fields({ partition: atLeast(0) }) },
  (strategy) => {
    const rollingUpdate = strategy.at('rollingUpdate');
    if (strategy.at('type').text !== 'OnDelete' || !rollingUpdate.isSet) return;
    const isStoredDefault = !isWrittenIn(strategy.subject.object, rollingUpdate);
    const advice = isStoredDefault ? '; the server stored a default, which `rollingUpdate: null` removes' : '';
    rollingUpdate.given(strategy.at('type')).refuse(`may not be set when type is OnDelete${advice}`);
  },
);

function checkTemplate(spec: Field): void {
  const template = spec.at('template');
  checkTemplateMetadata(template);
  runsForever(template);
  // Older servers leave the Pod's spec to be refused when the controller makes a Pod of it.
  if (spec.subject.minorVersion < 34) return checkPodAnnotations(template);
  checkPod(template, namesOf(spec.at('volumeClaimTemplates').parts.map((claim) => claim.at('metadata'))));
}

const spec = all(
  {
    replicas: atLeast(0),
    minReadySeconds: atLeast(0),
    ordinals: fields({ start: atLeast(0) }),
    persistentVolumeClaimRetentionPolicy: fields({ whenDeleted: retention, whenScaled: retention }),
    podManagementPolicy: [oneOf('OrderedReady', 'Parallel'), frozen],
    revisionHistoryLimit: when(({ subject }) => subject.minorVersion < 33, frozen),
    serviceName: [since(33, onCreate(unlessEmpty(dnsLabel))), frozen],
    updateStrategy,
    volumeClaimTemplates: [
      since(34, onCreate(each({ metadata: fields({ name: required(dnsLabel) }), spec: claimSpec }))),
      frozen,
    ],
  },
  appsSelector,
  checkTemplate,
);

export const STATEFUL_SETS: Family = {
  'StatefulSet.apps': {
    name: DNS_LABEL,
    hasQualifiedFinalizers: true,
    defaults: fields({ spec: defaults }),
    validate: fields({ spec }),
  },
};
