// Answers a ConversionReview: https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definition-versioning/
import { KeelsonError, messageOf } from '../../core/errors.js';
import { isJsonObject, type Json, type JsonObject } from '../../core/json/data.js';
import { stringifyData } from '../../core/json/stringify-json.js';
import type { KubeObjectInput } from '../../core/object.js';
import { MAX_TIMEOUT_SECONDS } from '../admission/define.js';
import { malformed, openReview, type Reviewer, type ReviewScope } from '../review.js';
import { Chains } from './chains.js';
import type { ConversionWebhook } from './define.js';
import { afterStep } from './step.js';

/** The API server may send all the objects of a list in one review. */
const MAX_REVIEW_BYTES = 128 * 1024 * 1024;

export function conversionReviewer(
  webhooks: readonly ConversionWebhook[],
  maxBytes: number = MAX_REVIEW_BYTES,
): Reviewer {
  const chains = new Chains(webhooks);
  return {
    maxBytes,
    timeoutSeconds: MAX_TIMEOUT_SECONDS,
    async answer(review, scope): Promise<string> {
      const { request, reply } = openReview(review, 'ConversionReview', 'apiextensions.k8s.io');
      const { desiredAPIVersion, objects } = request;
      if (typeof desiredAPIVersion !== 'string') throw malformed('request.desiredAPIVersion', 'a string');
      if (!Array.isArray(objects) || !objects.every(hasKind))
        throw malformed('request.objects', 'a list of objects, each with an apiVersion and a kind');
      try {
        const convertedObjects = [];
        for (const object of objects as unknown as KubeObjectInput[])
          convertedObjects.push(await converted(object, desiredAPIVersion, chains, scope));
        return stringifyData(reply({ result: { status: 'Success' }, convertedObjects }));
      } catch (error) {
        scope.hookFailed(error);
        return JSON.stringify(reply({ result: { status: 'Failure', message: messageOf(error) } }));
      }
    },
  };
}

function hasKind(object: Json): boolean {
  return isJsonObject(object) && typeof object['apiVersion'] === 'string' && typeof object['kind'] === 'string';
}

async function converted(
  object: KubeObjectInput,
  apiVersion: string,
  chains: Chains,
  scope: ReviewScope,
): Promise<object> {
  if (object.apiVersion === apiVersion) return object;
  const { namespace, name } = object.metadata ?? {};
  const named = [object.kind, [namespace, name].filter(Boolean).join('/')].join(' ').trim();
  const chain = chains.between(object, apiVersion);
  if (chain === undefined)
    throw new KeelsonError(`nothing converts ${named} from ${object.apiVersion} to ${apiVersion}`);
  let current = object as unknown as JsonObject;
  for (const step of chain) {
    const from = step.from.apiVersion;
    try {
      scope.signal.throwIfAborted();
      current = await afterStep(current, step, scope.signal);
    } catch (cause) {
      throw new KeelsonError(`cannot convert ${named} from ${from} to ${step.to.apiVersion}: ${messageOf(cause)}`, {
        cause,
      });
    }
  }
  return current;
}
