export const titleOf = ({ type, object }) => `${type} ${object.metadata.name}`;

/** The titles of the next events of a watch. */
export async function take(events, count) {
  const taken = [];
  while (taken.length < count) taken.push(titleOf((await events.next()).value));
  return taken;
}

/** The titles of an informer's events, as they come. */
export function titlesFrom(cache) {
  const titles = [];
  cache.subscribe((event) => titles.push(titleOf(event)));
  return titles;
}

export const byName = (objects) => objects.toSorted((a, b) => a.metadata.name.localeCompare(b.metadata.name));

/** The objects that some events add up to. It throws at one that could not follow those before it. */
export function replay(events) {
  const objects = new Map();
  for (const event of events) {
    const { name, uid, resourceVersion } = event.object.metadata;
    const before = objects.get(name);
    const step = Number(resourceVersion) - Number(before?.metadata.resourceVersion);
    const follows = before?.metadata.uid === uid && (event.type === 'DELETED' ? step >= 0 : step > 0);
    if (event.type === 'ADDED' ? before !== undefined : !follows) throw new Error(`${titleOf(event)} is out of order`);
    if ('previous' in event && event.previous !== before) throw new Error(`${titleOf(event)} has a wrong previous`);
    if (event.type === 'DELETED') objects.delete(name);
    else objects.set(name, event.object);
  }
  return byName([...objects.values()]);
}
