import type { V1ListMeta, V1ObjectMeta } from '../current/generated/models.js';

/** What objects of every kind have. */
export interface KubernetesObject {
  apiVersion?: string;
  kind?: string;
  metadata?: V1ObjectMeta;
}

/** The reply to a list, of any kind. */
export interface KubernetesListObject<T extends KubernetesObject> {
  apiVersion?: string;
  kind?: string;
  metadata?: V1ListMeta;
  items: T[];
}

/** A field such as a port, which takes a number or a name. */
export type IntOrString = number | string;
