// The names and types of an informer's events.
import type { ObjectCallback } from './cache-map.js';
import type { KubernetesObject } from './types.js';

export const ADD = 'add';
export type ADD = typeof ADD;
export const UPDATE = 'update';
export type UPDATE = typeof UPDATE;
export const DELETE = 'delete';
export type DELETE = typeof DELETE;
/** Each of the three above. */
export const CHANGE = 'change';
export type CHANGE = typeof CHANGE;
export const CONNECT = 'connect';
export type CONNECT = typeof CONNECT;
export const ERROR = 'error';
export type ERROR = typeof ERROR;

// oxlint-disable-next-line typescript/no-explicit-any
export type ErrorCallback = (err?: any) => void;
export type ListCallback<T extends KubernetesObject> = (list: T[], ResourceVersion: string) => void;

export interface Informer<T extends KubernetesObject> {
  on(verb: ADD | UPDATE | DELETE | CHANGE, cb: ObjectCallback<T>): void;
  /** After the first list, an error does not stop the informer. */
  on(verb: ERROR | CONNECT, cb: ErrorCallback): void;
  off(verb: ADD | UPDATE | DELETE | CHANGE, cb: ObjectCallback<T>): void;
  off(verb: ERROR | CONNECT, cb: ErrorCallback): void;
  /** Resolves once the cache is full, and rejects if the first list fails. On one that runs, it does nothing. */
  start(): Promise<void>;
  stop(): Promise<void>;
}

export interface ObjectCache<T> {
  get(name: string, namespace?: string): T | undefined;
  list(namespace?: string): ReadonlyArray<T>;
}
