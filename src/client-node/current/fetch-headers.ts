const VALUES = Symbol('map');

/**
 * The headers of `applyToFetchOptions`. They have the methods of node-fetch's `Headers`, which client-node 1.x gives,
 * and each header is also a plain property, so that they can be spread.
 */
export class FetchHeaders {
  constructor(headers: Record<string, unknown>) {
    // node-fetch keeps its values under a symbol, where kubernetes-fluent-client looks for the token.
    Object.defineProperty(this, VALUES, { value: {}, writable: true });
    for (const [name, values] of Object.entries(headers)) {
      for (const value of [values ?? []].flat()) this.append(name, value as string);
    }
  }

  get(name: string): string | null {
    return this.raw()[this.#spelling(name)]?.join(', ') ?? null;
  }

  has(name: string): boolean {
    return this.get(name) !== null;
  }

  set(name: string, value: string): void {
    this.#store(name, [String(value)]);
  }

  append(name: string, value: string): void {
    this.#store(name, [...(this.raw()[this.#spelling(name)] ?? []), String(value)]);
  }

  delete(name: string): void {
    this.#store(name, []);
  }

  /** Each header's values, by its name as it was first written. */
  raw(): Record<string, string[]> {
    const lists = Object.entries(this).map(([name, values]) => [name, [values].flat()]);
    return Object.setPrototypeOf(Object.fromEntries(lists), null) as Record<string, string[]>;
  }

  /** The headers in the order of their names, which are in lower case. */
  entries(): IterableIterator<[string, string]> {
    const names = Object.keys(this).map((name) => name.toLowerCase());
    return new Map(names.sort().map((name) => [name, this.get(name)!])).entries();
  }

  keys(): IterableIterator<string> {
    return new Map(this).keys();
  }

  values(): IterableIterator<string> {
    return new Map(this).values();
  }

  forEach(callback: (value: string, name: string, headers: this) => void, thisArg?: unknown): void {
    for (const [name, value] of this) callback.call(thisArg, value, name, this);
  }

  [Symbol.iterator](): IterableIterator<[string, string]> {
    return this.entries();
  }

  #spelling(name: string): string {
    return Object.keys(this).find((each) => each.toLowerCase() === name.toLowerCase()) ?? name;
  }

  #store(name: string, values: string[]): void {
    if (values.length === 0) Reflect.deleteProperty(this, this.#spelling(name));
    else Reflect.set(this, this.#spelling(name), values.length === 1 ? values[0] : values);
    Reflect.set(this, VALUES, this.raw());
  }
}
