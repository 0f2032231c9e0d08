// Everything that generated kind modules import. They import it as one namespace, so that a kind named `Typed`, for
// example, cannot shadow it.
import type { ObjectMeta } from './object.js';

export { type DefinedKind, generatedKind, type Typed } from './kind.js';
export type { ObjectMeta, ObjectMetaInput, UntypedFields } from './object.js';

/** The metadata of a template, or of an object inside another. The server fills in none of it. */
export type EmbeddedMeta = Partial<ObjectMeta>;

/** A timestamp to be written. */
export type TimeInput = string | Date;

/**
 * An enum whose known values an editor suggests. Any other string is allowed too, since a newer server may have more.
 */
export type OpenEnum<Known extends string> = Known | (string & {});
