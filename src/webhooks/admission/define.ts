import { KeelsonError } from '../../core/errors.js';
import { checkKind, type Kind, splitApiVersion } from '../../core/kind.js';
import type { KubeObject, KubeObjectInput } from '../../core/object.js';
import { checkOptions } from '../../core/options.js';
import { type LabelSelector, requirementsOf, type Selector } from '../../core/selectors/selector.js';
import { checkPath } from '../path.js';
import type { AdmissionOptions, AdmissionWebhook, Mutate, MutatingOptions, Validate } from './types.js';

export const OPERATIONS: readonly unknown[] = ['CREATE', 'UPDATE', 'DELETE', 'CONNECT'];
/** The longest that the API server waits for any webhook. */
export const MAX_TIMEOUT_SECONDS = 30;

const LISTS = ['operations', 'subresources', 'rules', 'matchConditions'] as const;
const CHOICES = {
  failurePolicy: ['Fail', 'Ignore'],
  sideEffects: ['None', 'NoneOnDryRun'],
  matchPolicy: ['Equivalent', 'Exact'],
  reinvocationPolicy: ['Never', 'IfNeeded'],
};
const OPTION_NAMES = [
  'path',
  'timeoutSeconds',
  'namespaceSelector',
  'objectSelector',
  ...LISTS,
  ...Object.keys(CHOICES),
];

/**
 * A webhook that changes objects before they are validated and stored. The API server is sent only what the hook changed.
 *
 * @example
 * mutating(Site, (draft) => {
 *   draft.spec.host = draft.spec.host.toLowerCase();
 * });
 */
export function mutating<Read = KubeObject, Input = KubeObjectInput>(
  kind: Kind<Read, Input>,
  hook: Mutate<NoInfer<Read>, NoInfer<Input>>,
  options: MutatingOptions = {},
): AdmissionWebhook {
  return admissionWebhook('mutating', kind, hook, options);
}

/**
 * A webhook that may refuse a request. It sees the object as it would be stored.
 *
 * @example
 * validating(Site, (site, { previous, deny }) => {
 *   if (previous && site.spec.host !== previous.spec.host) deny('cannot be changed', { field: 'spec.host' });
 * });
 */
export function validating<Read = KubeObject>(
  kind: Kind<Read, unknown>,
  hook: Validate<NoInfer<Read>>,
  options: AdmissionOptions = {},
): AdmissionWebhook {
  return admissionWebhook('validating', kind, hook, options);
}

function admissionWebhook(
  type: AdmissionWebhook['type'],
  kind: Kind<unknown, unknown>,
  hook: AdmissionWebhook['hook'],
  options: MutatingOptions,
): AdmissionWebhook {
  checkKind(kind);
  if (typeof hook !== 'function') throw new KeelsonError(`${type} needs a function after the kind`);
  checkAdmissionOptions(type, options);
  const { path = defaultPath(type, kind), operations = ['CREATE', 'UPDATE'], subresources = [], rules } = options;
  const { failurePolicy = 'Fail', sideEffects = 'None', timeoutSeconds = 10 } = options;
  const { matchPolicy, reinvocationPolicy, namespaceSelector, objectSelector, matchConditions } = options;
  const registration = {
    admissionReviewVersions: ['v1'],
    failurePolicy,
    sideEffects,
    timeoutSeconds,
    ...(matchPolicy && { matchPolicy }),
    ...(reinvocationPolicy && { reinvocationPolicy }),
    ...(namespaceSelector && { namespaceSelector: labelSelectorOf(namespaceSelector) }),
    ...(objectSelector && { objectSelector: labelSelectorOf(objectSelector) }),
    ...(matchConditions && { matchConditions }),
  };
  return { type, path: checkPath(path), kind, operations, subresources, rules, registration, hook };
}

function checkAdmissionOptions(type: AdmissionWebhook['type'], options: MutatingOptions): void {
  const known = OPTION_NAMES.filter((name) => type === 'mutating' || name !== 'reinvocationPolicy');
  checkOptions(type, options, known, CHOICES);
  for (const name of LISTS) if (!Array.isArray(options[name] ?? [])) throw new KeelsonError(`${name} must be an array`);
  const { operations, subresources, rules, timeoutSeconds = 1 } = options;
  if (operations?.length === 0 || operations?.some((each) => !OPERATIONS.includes(each)))
    throw new KeelsonError(`operations must be one or more of ${OPERATIONS.join(', ')}`);
  if (rules?.length === 0) throw new KeelsonError('rules is empty, so the webhook would never be called');
  if (rules && subresources) throw new KeelsonError('give either rules or subresources, not both');
  if (!Number.isInteger(timeoutSeconds) || timeoutSeconds < 1 || timeoutSeconds > MAX_TIMEOUT_SECONDS)
    throw new KeelsonError(`timeoutSeconds must be a whole number from 1 to ${MAX_TIMEOUT_SECONDS}`);
}

/** controller-runtime's path. The core group's name is empty, which gives `/mutate--v1-pod`. */
function defaultPath(type: AdmissionWebhook['type'], { apiVersion, kind }: Kind<unknown, unknown>): string {
  const { group, version } = splitApiVersion(apiVersion);
  return `/${type === 'mutating' ? 'mutate' : 'validate'}-${group.replaceAll('.', '-')}-${version}-${kind.toLowerCase()}`;
}

function labelSelectorOf(selector: Selector): LabelSelector {
  const matchExpressions = requirementsOf(selector).map(({ key, operator, values }) => {
    if (operator === 'Gt' || operator === 'Lt')
      throw new KeelsonError(`a webhook's selector cannot compare the label ${key} with < or >`);
    return values.length === 0 ? { key, operator } : { key, operator, values };
  });
  return { matchExpressions };
}
