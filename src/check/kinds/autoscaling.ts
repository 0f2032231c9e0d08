// HorizontalPodAutoscalers.
import type { Field } from '../field.js';
import {
  all,
  atLeast,
  between,
  each,
  exactlyOneOf,
  fields,
  oneOf,
  positiveQuantity,
  present,
  required,
  type Rule,
  since,
  when,
} from '../rules/combinators.js';
import { dnsLabel, pathSegment } from '../rules/formats.js';
import { checkResourceName } from '../rules/resource-lists.js';
import { atLeastOneOf, union } from '../rules/unions.js';
import type { Family } from './kind-rules.js';

/** An update may keep an `apiVersion` that an older server let in. */
const newApiVersion = (rule: Rule): Rule =>
  since(
    34,
    when((reference) => reference.old?.at('apiVersion').text !== reference.at('apiVersion').text, rule),
  );

const reference: Rule = all(
  { kind: required(pathSegment), name: required(pathSegment) },
  newApiVersion((field) => {
    const version = field.at('apiVersion');
    if (version.text.split('/').length > 2) version.refuseValue('is not an API version, such as apps/v1');
  }),
);

const scaleTarget: Rule = all(
  reference,
  newApiVersion((target) => {
    if (target.at('kind').text !== 'ReplicationController' && !/^[^/]+\//.test(target.at('apiVersion').text))
      target.at('apiVersion').refuse("must have the kind's group, as in apps/v1");
  }),
);

const target: Rule = fields({
  type: required(oneOf('Utilization', 'Value', 'AverageValue')),
  value: positiveQuantity,
  averageValue: positiveQuantity,
  averageUtilization: atLeast(1),
});

const metric: Rule = fields({ name: required(pathSegment) });
const resourceTarget = [target, exactlyOneOf('averageUtilization', 'averageValue')];

const metricSpec: Rule = all(
  union('type', {
    Resource: 'resource',
    ContainerResource: 'containerResource',
    Pods: 'pods',
    Object: 'object',
    External: 'external',
  }),
  {
    resource: fields({ name: required(), target: resourceTarget }),
    containerResource: fields({
      name: required((name) => checkResourceName(name, name.text)),
      container: required(dnsLabel),
      target: resourceTarget,
    }),
    pods: fields({ metric, target: all(target, { averageValue: present() }) }),
    object: fields({ describedObject: reference, metric, target: [target, atLeastOneOf('value', 'averageValue')] }),
    external: fields({ metric, target: [target, exactlyOneOf('value', 'averageValue')] }),
  },
);

const scalingRules: Rule = fields({
  stabilizationWindowSeconds: between(0, 3600),
  selectPolicy: oneOf('Max', 'Min', 'Disabled'),
  policies: [
    each({ type: required(oneOf('Pods', 'Percent')), value: atLeast(1), periodSeconds: between(1, 1800) }),
    (policies) => {
      if (policies.isSet && policies.isEmpty)
        policies.refuse('may not be empty; leave it out for the default policies');
    },
  ],
});

/** `autoscaling/v1` holds the fields that it lacks as JSON in these annotations. Later versions drop them. */
const FIELD_ANNOTATIONS = ['metrics', 'behavior'].map((name) => `autoscaling.alpha.kubernetes.io/${name}`);

function notJudgedInVersion1(annotation: Field): void {
  if (annotation.isSet && annotation.subject.object.apiVersion === 'autoscaling/v1')
    annotation.refuse('the fields in this annotation were not checked; in autoscaling/v2 they are', 'no-rules');
}

export const AUTOSCALING: Family = {
  'HorizontalPodAutoscaler.autoscaling': {
    hasQualifiedFinalizers: true,
    validate: fields({
      metadata: fields({
        annotations: fields(Object.fromEntries(FIELD_ANNOTATIONS.map((key) => [key, notJudgedInVersion1]))),
      }),
      spec: fields(
        {
          scaleTargetRef: scaleTarget,
          minReplicas: atLeast(1),
          maxReplicas: required(atLeast(1)),
          // Version 1 has this field in place of the two after it.
          targetCPUUtilizationPercentage: atLeast(1),
          metrics: each(metricSpec),
          behavior: fields({ scaleUp: scalingRules, scaleDown: scalingRules }),
        },
        checkReplicas,
      ),
    }),
  },
};

function checkReplicas(spec: Field): void {
  const [least, most] = [spec.at('minReplicas'), spec.at('maxReplicas')];
  if (most.number > 0 && most.number < least.number)
    most.given(least).refuseValue(`is less than minReplicas, which is ${least.quoted}`);
}
