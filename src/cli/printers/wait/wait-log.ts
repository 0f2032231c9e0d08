// The record of a wait where nothing can be erased, as in CI: a line when something changes, and no flood.
import type { AwaitedObject, Cause } from '../../../watch/causes/cause.js';
import { asText, headlineOf, isStuck, linesOfCause, nameOf, spanNamespaces } from './causes.js';

/** A wait that is over within this time prints nothing, unless something is stuck. */
const QUIET_START_MS = 2000;
/** Up to this many objects get a line each. More get one line for all. */
const FEW_OBJECTS = 10;
/** The least time between two lines that differ only in their numbers. */
const RECOUNT_MS = 15_000;
/** Of more than a few objects, this many are shown with one kind of trouble. The others are only counted. */
const MOST_ALIKE = 3;
/** This many objects have their causes shown in each `RECOUNT_MS`. The others wait for their turn. */
const MOST_AT_A_TIME = 10;

export class WaitLog {
  #startedAt: number | undefined;
  /** The last line about each object's reason, or under the empty key about all of them. */
  readonly #headlines = new Map<string, { text: string; at: number }>();
  readonly #shownFacts = new Set<string>();
  /** The objects that have been shown with each kind of trouble. */
  readonly #alike = new Map<string, Set<string>>();
  #shownAt: number[] = [];

  /** The text to print for a report of progress, which is often empty. */
  newsOf(awaited: readonly AwaitedObject[], total: number, now: number): string {
    const isEarly = now - (this.#startedAt ??= now) < QUIET_START_MS;
    const isFew = awaited.length <= FEW_OBJECTS;
    const causes = this.newCausesOf(isFew && !isEarly ? awaited : awaited.filter(isStuck), now);
    if (isEarly) return causes;
    const withNamespace = spanNamespaces(awaited);
    const headlines = isFew
      ? awaited.flatMap((each) => this.#ifChanged(keyOf(each), `waiting for ${headlineOf(each, withNamespace)}`, now))
      : this.#summaryOf(awaited, total, now);
    return causes + asText(headlines);
  }

  /** The objects that have a cause which has not been shown, each with that cause. */
  newCausesOf(awaited: readonly AwaitedObject[], now: number): string {
    const withNamespace = spanNamespaces(awaited);
    this.#shownAt = this.#shownAt.filter((at) => now - at < RECOUNT_MS);
    const mostAlike = awaited.length <= FEW_OBJECTS ? Infinity : MOST_ALIKE;
    const blocks = awaited.flatMap((each) => {
      if (this.#shownAt.length >= MOST_AT_A_TIME) return [];
      const causes = each.causes.flatMap((cause) => this.#unshownPartOf(cause, keyOf(each), mostAlike));
      if (causes.length === 0) return [];
      const text = `waiting for ${headlineOf(each, withNamespace)}`;
      if (isStuck(each)) this.#shownAt.push(now);
      this.#headlines.set(keyOf(each), { text, at: now });
      return [text, ...causes.flatMap(linesOfCause)];
    });
    return asText(blocks);
  }

  #unshownPartOf(cause: Cause, owner: string, mostAlike: number): Cause[] {
    const { object, state = '', events, log } = cause;
    const factOf = (text: string): string => `${owner} ${gistOf(text.replaceAll(object.name, ''))}`;
    const isNew = (text: string): boolean => !this.#shownFacts.has(factOf(text));
    const newEvents = events.filter(({ message }) => isNew(message));
    const hasNewLog = log !== undefined && isNew(`log of ${log.container}`);
    if (!isNew(state) && newEvents.length === 0 && !hasNewLog) return [];

    // Troubles are alike if they differ only in the names that they hold.
    const trouble = gistOf(
      [state, ...events.map(({ message }) => message)].join(' ').replaceAll(object.name, ''),
    ).replace(/"[^"]*"|(?<=container[ =])\S+/g, '');
    const alike = this.#alike.get(trouble) ?? new Set();
    if (!alike.has(owner) && alike.size >= mostAlike) return [];
    this.#alike.set(trouble, alike.add(owner));
    for (const text of [state, ...newEvents.map(({ message }) => message)]) this.#shownFacts.add(factOf(text));
    if (hasNewLog) this.#shownFacts.add(factOf(`log of ${log.container}`));
    return [{ ...cause, events: newEvents, log: hasNewLog ? log : undefined }];
  }

  #summaryOf(awaited: readonly AwaitedObject[], total: number, now: number): string[] {
    const last = this.#headlines.get('');
    if (last !== undefined && now - last.at < RECOUNT_MS) return [];
    const stuck = awaited.filter(isStuck);
    const count = `${awaited.length} of ${total} objects${stuck.length === 0 ? '' : ` (${stuck.length} stuck)`}`;
    const example = headlineOf(stuck[0] ?? awaited[0]!, spanNamespaces(awaited));
    return this.#ifChanged('', `waiting for ${count}, such as ${example}`, now);
  }

  #ifChanged(key: string, text: string, now: number): string[] {
    const last = this.#headlines.get(key);
    const pauseMs = last !== undefined && gistOf(last.text) === gistOf(text) ? RECOUNT_MS : QUIET_START_MS;
    if (last !== undefined && (last.text === text || now - last.at < pauseMs)) return [];
    this.#headlines.set(key, { text, at: now });
    return [text];
  }
}

function keyOf({ object }: AwaitedObject): string {
  return `${object.namespace}/${nameOf(object)}`;
}

/** Leaves out what ticks: counts, durations, addresses and ids. A quoted name and an exit code stay. */
function gistOf(text: string): string {
  return text.replace(/"[^"]*"|exited with \d+|[\w.:-]+/g, (part) => (/^"|^exited |^\D*$/.test(part) ? part : '0'));
}
