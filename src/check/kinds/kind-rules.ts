import type { Field } from '../field.js';
import type { Rule } from '../rules/combinators.js';
import type { Format } from '../rules/formats.js';

/** What the server does with one built-in kind after it has decoded an object. Each rule is given the whole object. */
export interface KindRules {
  isClusterScoped?: true;
  /** The format of `metadata.name`. By default a DNS subdomain. */
  name?: Format;
  /** Whether a finalizer needs a domain. */
  hasQualifiedFinalizers?: true;
  /** Fills in defaults, and drops what the server drops. It runs on an update's older object too. */
  defaults?: Rule;
  /** The kind's own rules, for creates and updates. A kind without them is reported as `unchecked`. */
  validate?: Rule;
  /** The rules for the CEL expressions that an object brings. They load CEL only for an object that has some. */
  validateCel?: (object: Field) => Promise<void>;
}

/** The rules of a family of kinds, by `groupKindOf`, or by `apiVersion` and kind (`autoscaling/v1 Kind`) for one version. */
export type Family = Readonly<Record<string, KindRules>>;
