import type { Resource } from '../resource/resource.js';

/** One step of a layer. It edits the resources in place, and may add to the list or take from it. */
export interface Transform {
  (resources: Resource[]): void | Promise<void>;
  /** It resets the build's index of names itself, if it renames or removes anything. After any other, the layer does. */
  mindsNames?: true;
}

export function mindingNames(transform: Transform): Transform {
  return Object.assign(transform, { mindsNames: true as const });
}
