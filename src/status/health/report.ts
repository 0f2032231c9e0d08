// A custom kind may keep anything in its status. The rules read it through this file, which gives a value of the wrong
// type as a missing one.
import { isJsonObject } from '../../core/json/data.js';
import { valueAt } from '../../core/json/field-path.js';
import { explained } from './health.js';

/** A condition whose fields are all present, as empty text if the controller left them out. */
export interface ReadCondition {
  type: string;
  status: string;
  reason: string;
  message: string;
  observedGeneration: number | undefined;
  /** Whether the condition says that it is about an older generation. */
  isStale: boolean;
}

/** An object, and what its controller reports about it or about one of its parts, such as a Gateway's listener. */
export class Report {
  readonly object: object;
  readonly status: Readonly<Record<string, unknown>>;
  readonly generation: number;
  /** One of each type. Some controllers append to their list, so the last entry of a type counts. */
  readonly conditions: readonly ReadCondition[];

  constructor(object: object, status: unknown = valueAt(object, ['status'])) {
    this.object = object;
    this.status = isJsonObject(status) ? status : {};
    this.generation = numberOf(valueAt(object, ['metadata', 'generation'])) ?? 0;
    const conditions = conditionEntries(this.status['conditions']).map((each) => readCondition(each, this.generation));
    this.conditions = [...new Map(conditions.map((each) => [each.type, each])).values()];
  }

  /** The value at a path with dots in the object's spec. */
  spec(path: string): unknown {
    return valueAt(this.object, ['spec', ...path.split('.')]);
  }

  /** The value at a path with dots in the status. */
  field(path: string): unknown {
    return valueAt(this.status, path.split('.'));
  }

  text(path: string): string {
    return textOf(this.field(path));
  }

  count(path: string): number | undefined {
    return numberOf(this.field(path));
  }

  /** A report for each entry of a list in the status. */
  parts(path: string): Report[] {
    return mappingsOf(this.field(path)).map((each) => new Report(this.object, each));
  }

  condition(type: string): ReadCondition | undefined {
    return this.conditions.find((each) => each.type === type);
  }

  /** The conditions that are not about an older generation. */
  get currentConditions(): ReadCondition[] {
    return this.conditions.filter(({ isStale }) => !isStale);
  }

  /** The generation that the status as a whole is about, if the controller tells. */
  get observedGeneration(): number | undefined {
    const name = Object.keys(this.status).find((key) => GENERATION_FIELD.test(key));
    return this.count('observedGeneration') ?? (name === undefined ? undefined : this.count(name));
  }

  /** Whether the status is known to be about this generation, and so cannot be left over from an earlier spec. */
  get isSurelyCurrent(): boolean {
    const observed = [this.observedGeneration, ...this.conditions.map((each) => each.observedGeneration)];
    return this.generation <= 1 || observed.includes(this.generation);
  }

  /** Writes a field of the status with the status's own message, as in `its phase is Failed: out of quota`. */
  describeField(path: string): string {
    const siblings = [
      `${path}Reason`,
      ...['message', 'errorMessage', 'reason'].map((key) => path.replace(/\w+$/, key)),
    ];
    return explained(`its ${path} is ${this.text(path)}`, siblings.map((each) => this.text(each)).find(Boolean));
  }
}

const GENERATION_FIELD = /^(?:last)?(?:observed|reconciled|applied|evaluated|processed|synced)Generation$/i;

/** Nothing past this many characters of a text is judged or shown. */
const LONGEST_TEXT = 1000;

export function describeCondition({ type, status, reason, message }: ReadCondition): string {
  return explained(status === '' ? type : `${type} is ${status}`, message || reason);
}

export function textOf(value: unknown): string {
  return typeof value === 'string' ? value.slice(0, LONGEST_TEXT) : '';
}

/** Some controllers write a number as text, such as Argo Rollouts its `observedGeneration`. */
export function numberOf(value: unknown): number | undefined {
  const isNumeric = typeof value === 'number' || typeof value === 'bigint' || /^-?\d+$/.test(textOf(value));
  return isNumeric ? Number(value) : undefined;
}

export function mappingsOf(list: unknown): object[] {
  return Array.isArray(list) ? list.filter(isJsonObject) : [];
}

/** Conditions are a list by convention, but some controllers keep a mapping by type. */
function conditionEntries(conditions: unknown): object[] {
  if (!isJsonObject(conditions)) return mappingsOf(conditions);
  return Object.entries(conditions).flatMap(([type, each]) => (isJsonObject(each) ? { type, ...each } : []));
}

function readCondition(entry: object, generation: number): ReadCondition {
  const fields = entry as Record<string, unknown>;
  const status = typeof fields['status'] === 'boolean' ? String(fields['status']) : textOf(fields['status']);
  const observedGeneration = numberOf(fields['observedGeneration']);
  return {
    type: textOf(fields['type']),
    status: /^true$/i.test(status) ? 'True' : /^false$/i.test(status) ? 'False' : status,
    reason: textOf(fields['reason']),
    message: textOf(fields['message']),
    observedGeneration,
    isStale: (observedGeneration ?? generation) < generation,
  };
}
