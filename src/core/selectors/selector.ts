// Matching and formatting of label selectors, as in apimachinery's `labels` package.
import { KeelsonError } from '../errors.js';
import { getOwn } from '../json/data.js';
import { isLabelKey, isLabelValue } from '../names.js';
import { parseSelector, type Requirement } from './parse-selector.js';

/** A label selector as a workload's `spec.selector` holds it. */
export interface LabelSelector {
  matchLabels?: Readonly<Record<string, string>> | undefined;
  matchExpressions?: readonly { key: string; operator: string; values?: readonly string[] | undefined }[] | undefined;
}

/**
 * A label selector in any form: text such as `tier=web,!canary`, the result of `parseSelector`, a workload's
 * `spec.selector`, or plain labels.
 */
export type Selector = string | LabelSelector | readonly Requirement[] | Readonly<Record<string, string>>;

type Labels = Readonly<Record<string, string | undefined>>;

/** Whether labels satisfy a selector, by the server's rules. An empty selector matches everything. */
export function matchesSelector(selector: Selector, labels: Labels | undefined): boolean {
  return meetsAll(requirementsOf(selector), labels);
}

/**
 * Writes a selector as text. It throws for an invalid key or value, so a value such as `a,b` cannot add a requirement.
 */
export function formatSelector(selector: Selector): string {
  return requirementsOf(selector).map(formatRequirement).join(',');
}

export function meetsAll(requirements: readonly Requirement[], labels: Labels | undefined): boolean {
  return requirements.every((requirement) => meets(requirement, getOwn(labels, requirement.key)));
}

function meets({ operator, values }: Requirement, label: string | undefined): boolean {
  if (label === undefined) return operator === 'NotIn' || operator === 'DoesNotExist';
  switch (operator) {
    case 'In':
      return values.includes(label);
    case 'NotIn':
      return !values.includes(label);
    case 'Gt':
      return /^\d+$/.test(label) && BigInt(label) > BigInt(values[0]!);
    case 'Lt':
      return /^\d+$/.test(label) && BigInt(label) < BigInt(values[0]!);
    default:
      return operator === 'Exists';
  }
}

function formatRequirement({ key, operator, values }: Requirement): string {
  switch (operator) {
    case 'In':
      return values.length === 1 ? `${key}=${values[0]}` : `${key} in (${values.join(',')})`;
    case 'NotIn':
      return values.length === 1 ? `${key}!=${values[0]}` : `${key} notin (${values.join(',')})`;
    case 'Gt':
      return `${key}>${values[0]}`;
    case 'Lt':
      return `${key}<${values[0]}`;
    default:
      return operator === 'Exists' ? key : `!${key}`;
  }
}

export function requirementsOf(selector: Selector): Requirement[] {
  if (typeof selector === 'string') return parseSelector(selector);
  if (Array.isArray(selector))
    return (selector as Requirement[]).map(({ key, operator, values }) => checkedRequirement(key, operator, values));
  return Object.entries(selector).flatMap(([field, value]: [string, unknown]) => {
    if (typeof value === 'string' || (field !== 'matchLabels' && field !== 'matchExpressions')) {
      return [checkedRequirement(field, 'In', [value])];
    }
    const { matchLabels, matchExpressions } = selector as LabelSelector;
    return field === 'matchLabels'
      ? Object.entries(matchLabels ?? {}).map(([key, label]) => checkedRequirement(key, 'In', [label]))
      : (matchExpressions ?? []).map(({ key, operator, values }) => checkedRequirement(key, operator, values ?? []));
  });
}

function checkedRequirement(key: string, operator: string, values: readonly unknown[]): Requirement {
  const refuse = (problem: string): never => {
    throw new KeelsonError(`label selector: ${JSON.stringify(key)} ${problem}`);
  };
  if (!isLabelKey(key)) return refuse('is not a label key');
  if (!values.every(isLabelValue)) {
    return refuse(`has the invalid value ${JSON.stringify(String(values.find((value) => !isLabelValue(value))))}`);
  }
  if (operator === 'In' || operator === 'NotIn') {
    return values.length > 0 ? { key, operator, values: [...values] } : refuse(`needs values for ${operator}`);
  }
  if (operator === 'Exists' || operator === 'DoesNotExist') {
    return values.length === 0 ? { key, operator, values: [] } : refuse(`takes no values for ${operator}`);
  }
  if (operator === 'Gt' || operator === 'Lt') {
    const isNumber = values.length === 1 && /^\d+$/.test(values[0]!);
    return isNumber ? { key, operator, values: [...values] } : refuse(`needs one whole number for ${operator}`);
  }
  return refuse(`has the unknown operator ${JSON.stringify(operator)}`);
}

/** Whether either selector narrows a list. A blank one, as a script's unset variable leaves, selects everything. */
export function hasSelector(labelSelector: Selector = '', fieldSelector: string = ''): boolean {
  return formatSelector(labelSelector) !== '' || /[^\s,]/.test(fieldSelector);
}
