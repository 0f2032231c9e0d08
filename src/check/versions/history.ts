// The shape of `generated/history.ts`, which `npm run kinds` makes from a server of each version. A version is named by
// its minor number: 32 is Kubernetes 1.32.
import type { OpenApiSchema } from '../../schema/open-api.js';

/** One kind in one API version. Its key is as in `apps/v1 Deployment`. */
export interface ApiHistory {
  /** The versions that serve it by default. */
  served?: readonly number[];
  /** The versions that serve it only if a flag of the API server turns it on. */
  optional?: readonly number[];
  /** The name of its schema, if any version serves it by default. */
  type?: string;
  deprecated?: { since: number; successor?: string };
}

/** A field that not every version of its type has. */
export interface FieldHistory {
  /** The first version that has it. */
  added?: number;
  /** The first version that no longer has it, and the schema that it had until then. */
  removed?: number;
  schema?: OpenApiSchema;
}
