// Deployments, ReplicaSets, ReplicationControllers and DaemonSets, and the ControllerRevisions that keep their history.
import { isJsonObject } from '../../../core/json/data.js';
import type { Field } from '../../field.js';
import { keepsStoredDefault } from '../../rules/changes.js';
import {
  all,
  atLeast,
  fields,
  forbidden,
  immutable,
  oneOf,
  pointerDefaultsTo,
  present,
  required,
  type Rule,
  satisfies,
  since,
  when,
} from '../../rules/combinators.js';
import type { Family } from '../kind-rules.js';
import { podTemplateDefaults } from '../pods/defaults.js';
import { podTemplate } from '../pods/pod-spec.js';
import { checkRolloutCanProgress, countOrPercentage, isZero, shareOfPods } from './rolling-update.js';
import { appsSelector, runsForever } from './selector.js';

const DEFAULT_PROGRESS_DEADLINE = 600;

const template = all(podTemplate, runsForever);
const counts = fields({ replicas: atLeast(0), minReadySeconds: atLeast(0), revisionHistoryLimit: atLeast(0) });
const templateDefaults = fields({ spec: fields({ template: podTemplateDefaults }) });

/** Runs a rule on a strategy's `rollingUpdate`, if the strategy has this type. */
function rollingUpdateOfType(type: string, rollingUpdate: Rule): Rule {
  return when((strategy) => (strategy.at('type').text || 'RollingUpdate') === type, { rollingUpdate });
}

/** For an annotation that stands for a numeric field of an older API version, and that the server therefore parses. */
function numberAnnotation(key: string): Rule {
  const isCount = satisfies(({ text }) => /^(?:\+?\d+|-0+|)$/.test(text), 'is not a whole number of at least 0');
  return (object) => isCount(object.at('metadata', 'annotations', key));
}

const deploymentSpec = all(
  counts,
  appsSelector,
  {
    template,
    strategy: all(
      { type: oneOf('', 'RollingUpdate', 'Recreate') },
      rollingUpdateOfType('Recreate', forbidden('when type is Recreate', 'type')),
      rollingUpdateOfType(
        'RollingUpdate',
        fields({ maxUnavailable: shareOfPods, maxSurge: countOrPercentage }, checkRolloutCanProgress),
      ),
    ),
  },
  checkProgressDeadline,
);

function checkProgressDeadline(spec: Field): void {
  const [deadline, minReady] = [spec.at('progressDeadlineSeconds'), spec.at('minReadySeconds')];
  if (deadline.isSet && deadline.number <= minReady.number)
    deadline.given(minReady).refuseValue(`is not greater than minReadySeconds, ${minReady.quoted}`);
  if (!deadline.isSet && minReady.number >= DEFAULT_PROGRESS_DEADLINE)
    minReady.refuseValue(`is not less than progressDeadlineSeconds, which is ${DEFAULT_PROGRESS_DEADLINE} by default`);
}

const daemonSetRollingUpdate = fields(
  { maxUnavailable: shareOfPods, maxSurge: shareOfPods },
  checkRolloutCanProgress,
  (rollingUpdate) => {
    const maxSurge = rollingUpdate.at('maxSurge');
    if (!isZero(maxSurge) && !isZero(rollingUpdate.at('maxUnavailable')))
      maxSurge
        .given(rollingUpdate.at('maxUnavailable'))
        .refuse('needs maxUnavailable: 0, since a DaemonSet may use only one of the two');
  },
);

/** A ReplicationController's selector is plain labels, and by default those of its template. */
function defaultPlainSelector(spec: Field): void {
  const selector = spec.at('selector');
  keepsStoredDefault(selector);
  if (selector.isEmpty) selector.set(spec.at('template', 'metadata', 'labels').value);
}

function checkPlainSelector(spec: Field): void {
  const labels = spec.at('template', 'metadata', 'labels');
  const unmet = spec.at('selector').parts.find(({ key, text }) => labels.at(key).value !== text);
  if (unmet !== undefined && spec.at('template').isSet)
    labels.at(unmet.key).given(unmet).refuse(`the selector does not match this label: it asks for ${unmet.quoted}`);
}

export const REPLICAS: Family = {
  'Deployment.apps': {
    hasQualifiedFinalizers: true,
    defaults: templateDefaults,
    validate: fields({ spec: deploymentSpec }, numberAnnotation('deprecated.deployment.rollback.to')),
  },
  'ReplicaSet.apps': {
    hasQualifiedFinalizers: true,
    defaults: templateDefaults,
    validate: fields({ spec: all(counts, appsSelector, { template }) }),
  },
  ReplicationController: {
    hasQualifiedFinalizers: true,
    defaults: all(templateDefaults, { spec: defaultPlainSelector }),
    validate: fields({ spec: all(counts, { selector: required(), template: present(template) }, checkPlainSelector) }),
  },
  'DaemonSet.apps': {
    hasQualifiedFinalizers: true,
    defaults: all(templateDefaults, (daemonSet) =>
      fields({ maxUnavailable: pointerDefaultsTo(1), maxSurge: pointerDefaultsTo(0) })(
        daemonSet.at('spec', 'updateStrategy', 'rollingUpdate'),
      ),
    ),
    validate: fields(
      {
        spec: all(counts, appsSelector, {
          template,
          updateStrategy: all(
            { type: oneOf('', 'RollingUpdate', 'OnDelete') },
            rollingUpdateOfType('RollingUpdate', daemonSetRollingUpdate),
          ),
        }),
      },
      numberAnnotation('deprecated.daemonset.template.generation'),
    ),
  },
  'ControllerRevision.apps': {
    hasQualifiedFinalizers: true,
    validate: fields({
      data: present(
        since(
          31,
          satisfies(({ value }) => isJsonObject(value), 'is not a mapping'),
        ),
        immutable,
      ),
      revision: atLeast(0),
    }),
  },
};
