import type { V1ListMeta, V1ObjectMeta } from './current/generated/models.js';

/** What objects of every kind have. */
export interface KubernetesObject {
  apiVersion?: string;
  kind?: string;
  metadata?: V1ObjectMeta;
}

export interface KubernetesListObject<T extends KubernetesObject> {
  apiVersion?: string;
  kind?: string;
  metadata?: V1ListMeta;
  items: T[];
}

export type IntOrString = number | string;
