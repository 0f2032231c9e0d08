import { type FieldPath, formatFieldPath } from '../core/json/field-path.js';
import type { KubeObjectInput } from '../core/object.js';
import { Quantity } from '../core/quantity.js';
import { isSecretField } from '../core/redaction.js';
import { locateField, secretCopiesAt, type SourceLocation } from '../core/source.js';
import { shortened } from '../core/text.js';
import type { Decoded } from '../schema/decode.js';
import { type Finding, type RuleName, RULES } from './finding.js';

const LONGEST_QUOTE = 80;

/** One object that is being checked, and the findings about it. */
export class Subject {
  readonly findings: Finding[] = [];
  /** The object as it was written. Rules must not change it. */
  readonly object: KubeObjectInput;
  /** The older self that the object updates, if there is one. */
  readonly old: KubeObjectInput | undefined;
  /** The minor version of the server whose verdict is wanted: 34 for Kubernetes 1.34. */
  readonly minorVersion: number;
  readonly #source: SourceLocation | undefined;
  #secretCopies: Set<string> | undefined;

  constructor(
    object: KubeObjectInput,
    source: SourceLocation | undefined,
    minorVersion: number,
    old?: KubeObjectInput,
  ) {
    this.object = object;
    this.#source = source;
    this.minorVersion = minorVersion;
    this.old = old;
  }

  report(rule: RuleName, path: FieldPath, message: string): void {
    const { apiVersion, kind, metadata } = this.object;
    const { name = metadata.generateName ?? '', namespace } = metadata;
    this.findings.push({
      severity: RULES[rule][0],
      rule,
      message,
      object: { apiVersion, kind, name, ...(typeof namespace === 'string' && namespace !== '' && { namespace }) },
      path: formatFieldPath(path),
      ...(this.#source && { source: { ...locateField(this.#source, path) } }),
    });
  }

  /** Names a field's value in a message. Every message goes through this, since a Secret's values must reach none. */
  quote(path: FieldPath, value: Decoded): string {
    if (value instanceof Quantity) return value.toString();
    if (typeof value === 'object' && value !== null) return Array.isArray(value) ? 'this list' : 'this mapping';
    if (this.object.kind === 'Secret' && isSecretField(path, value)) return 'this value';
    if (this.secretCopies.size > 0 && this.secretCopies.has(formatFieldPath(path))) return 'this value';
    if (typeof value !== 'string') return String(value);
    return JSON.stringify(shortened(value, LONGEST_QUOTE));
  }

  /** The paths of the fields that a replacement or a var has filled from a Secret. */
  get secretCopies(): ReadonlySet<string> {
    return (this.#secretCopies ??= new Set(secretCopiesAt(this.#source).map(formatFieldPath)));
  }
}
