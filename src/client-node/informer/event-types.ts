// The names and types of an informer's events.
import type { KubernetesObject } from '../models/types.js';
import type { ObjectCallback } from './cache-map.js';

/** The event for an object that is new to the informer. */
export const ADD = 'add';
export type ADD = typeof ADD;
/** The event for an object that has changed. */
export const UPDATE = 'update';
export type UPDATE = typeof UPDATE;
/** The event for an object that has gone. */
export const DELETE = 'delete';
export type DELETE = typeof DELETE;
/** Stands for `add`, `update` and `delete` together. */
export const CHANGE = 'change';
export type CHANGE = typeof CHANGE;
/** The event for each time that the informer connects. */
export const CONNECT = 'connect';
export type CONNECT = typeof CONNECT;
/** The event for a failure. The informer recovers by itself. */
export const ERROR = 'error';
export type ERROR = typeof ERROR;

/** The listener for an informer's `error` and `connect` events. */
// oxlint-disable-next-line typescript/no-explicit-any
export type ErrorCallback = (err?: any) => void;
/** A callback that takes a whole list and its resourceVersion. */
export type ListCallback<T extends KubernetesObject> = (list: T[], ResourceVersion: string) => void;

/** Keeps up with a list of objects, and tells listeners of each change. */
export interface Informer<T extends KubernetesObject> {
  on(verb: ADD | UPDATE | DELETE | CHANGE, cb: ObjectCallback<T>): void;
  /** After the first list, an error does not stop the informer. */
  on(verb: ERROR | CONNECT, cb: ErrorCallback): void;
  off(verb: ADD | UPDATE | DELETE | CHANGE, cb: ObjectCallback<T>): void;
  off(verb: ERROR | CONNECT, cb: ErrorCallback): void;
  /**
   * Resolves once the cache has synced, and rejects if the first list fails. On a running informer it starts nothing
   * new. After `stop` it reports only what has changed.
   */
  start(): Promise<void>;
  stop(): Promise<void>;
}

/** Reads what an informer holds, with no request. */
export interface ObjectCache<T> {
  get(name: string, namespace?: string): T | undefined;
  list(namespace?: string): ReadonlyArray<T>;
}
