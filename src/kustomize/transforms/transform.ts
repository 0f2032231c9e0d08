import type { Resource } from '../resource.js';

/** One step of a layer. It edits the resources in place, and may add to the list or take from it. */
export type Transform = (resources: Resource[]) => void | Promise<void>;
