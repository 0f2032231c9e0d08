// All that generated types refer to. They reach it through one namespace, so that no kind's name can shadow it.
import type { ObjectMeta } from './object.js';

export { type DefinedKind, generatedKind, type Typed } from './kind.js';
export type { ObjectMeta, ObjectMetaInput, UntypedFields } from './object.js';

/** The metadata of a template, or of an object inside another. The server fills in none of it. */
export type EmbeddedMeta = Partial<ObjectMeta>;

/** A timestamp to be written. */
export type TimeInput = string | Date;

/** One of these words, which an editor offers, or any other, which a newer server may know. */
export type OpenEnum<Known extends string> = Known | (string & {});
