// Pods and PodTemplates.
import type { Field } from '../../field.js';
import { all, defaultsTo, each, fields, oneOf } from '../../rules/combinators.js';
import type { Family } from '../kind-rules.js';
import { checkAdmission } from './admission.js';
import { podSpecDefaults, podTemplateDefaults } from './defaults.js';
import { defaultPodResources } from './pod-resources.js';
import { checkPod, podTemplate } from './pod-spec.js';
import { checkPodUpdate } from './pod-update.js';
import { containersOf } from './references.js';
import { unpadded } from './security/contexts.js';
import { checkEphemeralClaimNames } from './volumes/volumes.js';

/** The defaults that a Pod has, and a template does not. */
function defaultPodSpec(spec: Field): void {
  for (const container of containersOf(spec)) {
    const requests = container.at('resources', 'requests');
    for (const { key, value } of container.at('resources', 'limits').parts)
      if (!requests.at(key).isSet) requests.at(key).set(value);
    for (const port of spec.at('hostNetwork').isTrue ? container.at('ports').parts : [])
      if (port.at('hostPort').isEmpty) port.at('hostPort').set(port.at('containerPort').value);
  }
  defaultPodResources(spec);
  defaultsTo(true)(spec.at('enableServiceLinks'));
  const gracePeriod = spec.at('terminationGracePeriodSeconds');
  if (gracePeriod.number < 0) gracePeriod.set(1);
}

function checkNewPod(spec: Field): void {
  if (!spec.at('nodeName').isEmpty && !spec.at('schedulingGates').isEmpty)
    spec.at('nodeName').given(spec.at('schedulingGates')).refuse('may not be set while the Pod has schedulingGates');
}

// A template's image may be a blank, which some tools fill in later.
const images = each({ image: unpadded });

const restartPolicy = oneOf('Always', 'OnFailure', 'Never');

export const PODS: Family = {
  Pod: {
    hasQualifiedFinalizers: true,
    defaults: fields({ spec: [podSpecDefaults, defaultPodSpec] }),
    validate: all(
      checkPod,
      checkEphemeralClaimNames,
      { spec: fields({ containers: images, initContainers: images, restartPolicy }, checkAdmission) },
      (pod) => (pod.old === undefined ? checkNewPod(pod.at('spec')) : checkPodUpdate(pod, pod.old)),
    ),
  },
  PodTemplate: {
    hasQualifiedFinalizers: true,
    defaults: fields({ template: podTemplateDefaults }),
    validate: fields({ template: all(podTemplate, { spec: fields({ restartPolicy }) }) }),
  },
};
