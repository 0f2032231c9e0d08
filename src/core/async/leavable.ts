/** Gives a generator a signal that aborts when its reader leaves. It would not hear of that while a `next` is pending. */
export function leavable<Item>(start: (left: AbortSignal) => AsyncGenerator<Item, void>): AsyncGenerator<Item, void> {
  const leaving = new AbortController();
  const items = start(leaving.signal);
  const [leave, fail] = [items.return.bind(items), items.throw.bind(items)];
  items.return = (value): ReturnType<typeof leave> => (leaving.abort(), leave(value));
  items.throw = (error): ReturnType<typeof fail> => (leaving.abort(), fail(error));
  return items;
}
