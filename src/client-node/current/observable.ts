// The small imitation of RxJS that middleware for @kubernetes/client-node is written against.

/** One value that comes later. */
export class Observable<T> {
  private readonly promise: Promise<T>;

  constructor(promise: Promise<T>) {
    this.promise = promise;
  }

  toPromise(): Promise<T> {
    return this.promise;
  }

  pipe<S>(callback: (value: T) => S | Promise<S>): Observable<S> {
    return new Observable(this.promise.then(callback));
  }
}

/** An observable of what a promise gives. */
export const from = <T>(promise: Promise<T>): Observable<T> => new Observable(promise);
/** An observable of one value. */
export const of = <T>(value: T): Observable<T> => new Observable(Promise.resolve(value));
/** A step for `pipe` that changes the value. */
export const map = <T, S>(callback: (value: T) => S): ((value: T) => S) => callback;
/** A step for `pipe` that goes on with another observable. */
export const mergeMap =
  <T, S>(callback: (value: T) => Observable<S>): ((value: T) => Promise<S>) =>
  (value) =>
    callback(value).toPromise();

/**
 * Unwraps a middleware's result. Programs mix up the observable and promise kinds, so a plain value or a promise is
 * accepted too.
 */
export function settled<T>(result: T | Promise<T> | Observable<T>): T | Promise<T> {
  return (result as Partial<Observable<T>>).toPromise?.() ?? (result as T);
}
