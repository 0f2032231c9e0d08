import type { CachedEvent } from '../../watch/informer/types.js';
import { isBefore } from '../../watch/reflector/reflector.js';
import type { Cached } from '../cache/plan.js';

/** While a watch is down, writes go on and no event comes. An older write is forgotten, and may cause one more run. */
const MAX_REMEMBERED = 32;

/**
 * The controller's writes to the status of one object. Each is conditional on a resourceVersion, so an event that leads
 * from that version to the reply's holds that write and nothing else.
 */
export class OwnWrites {
  #steps: { from: string; to: string }[] = [];
  /** The events that have come while a write is under way. Only its reply tells whether they are its own. */
  #held: (() => void)[] | undefined;
  /** The version that the last write made, until the cache is known to have reached it. */
  #awaited: string | undefined;

  get isEmpty(): boolean {
    return this.#steps.length === 0;
  }

  /** Makes a write, which must be conditional on the version `from`. */
  async record<Reply extends Cached>(from: string, write: () => Promise<Reply>): Promise<Reply> {
    const held: (() => void)[] = (this.#held = []);
    try {
      const reply = await write();
      const to = reply.metadata.resourceVersion;
      if (to !== from) this.#steps = [...this.#steps.slice(1 - MAX_REMEMBERED), { from, to }];
      this.#awaited = to;
      return reply;
    } finally {
      this.#held = undefined;
      for (const judge of held) judge();
    }
  }

  /** Calls back, now or when the write under way has ended, unless the event holds only a write of the controller's. */
  unlessOwn(event: CachedEvent<Cached>, callback: () => void): void {
    if (this.#held !== undefined) return void this.#held.push(() => this.unlessOwn(event, callback));
    const [before, after] = [event.previous?.metadata.resourceVersion, event.object.metadata.resourceVersion];
    const position = this.#steps.findIndex(({ from, to }) => from === before && to === after);
    if (position < 0) callback();
    else this.#steps.splice(0, position);
  }

  /** Whether a cached state is known to hold the last write. */
  areIn({ metadata: { resourceVersion } }: Cached): boolean {
    const awaited = this.#awaited;
    return awaited === undefined || awaited === resourceVersion || isBefore(awaited, resourceVersion);
  }

  /** Notes that the cache is current, which its versions may not show: they can be opaque, or restored from a backup. */
  markCached(): void {
    this.#awaited = undefined;
  }
}
