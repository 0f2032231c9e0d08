/** Keeps a bounded number of results by their source text. Generated CRDs repeat a few rules and patterns many times. */
export class Recent<Value> {
  readonly #values = new Map<string, Value>();

  get(source: string): Value | undefined {
    return this.#values.get(source);
  }

  /** `size` is about the number of the value's parts. A large value is not kept. */
  keep(source: string, value: Value, size: number): Value {
    if (this.#values.size === MAX_VALUES) this.#values.clear();
    if (size <= MAX_SIZE) this.#values.set(source, value);
    return value;
  }
}

const [MAX_VALUES, MAX_SIZE] = [500, 5000];
