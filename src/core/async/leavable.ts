/**
 * Makes an async generator that can be stopped while it is waiting. JavaScript queues a call of `return` or `throw`
 * behind a pending `next`, so a generator that waits for an event which never comes could not be stopped. `start` is
 * given a signal that aborts as soon as either is called, and should end its wait then.
 */
export function leavable<Item>(start: (left: AbortSignal) => AsyncGenerator<Item, void>): AsyncGenerator<Item, void> {
  const leaving = new AbortController();
  const items = start(leaving.signal);
  const [leave, fail] = [items.return.bind(items), items.throw.bind(items)];
  items.return = (value): ReturnType<typeof leave> => (leaving.abort(), leave(value));
  items.throw = (error): ReturnType<typeof fail> => (leaving.abort(), fail(error));
  return items;
}
