// A process has one @kubernetes/client-node, but may load keelson both as ES modules and as CommonJS: an ES module hands
// its `KubeConfig` to a CommonJS package, and catches that package's errors. This is what the two copies share.
import { VERSION } from '../core/version.js';

/** The same symbol in both copies of one version of keelson. */
function sharedSymbol(name: string): symbol {
  return Symbol.for(`keelson@${VERSION}.client-node.${name}`);
}

export function sharedWeakMap<Key extends object, Value>(name: string): WeakMap<Key, Value> {
  return ((globalThis as Record<symbol, WeakMap<Key, Value>>)[sharedSymbol(name)] ??= new WeakMap());
}

/** Makes `instanceof` accept the instances of the other copy's class too. A subclass keeps the usual test. */
export function shareInstances(Class: { prototype: object }, name: string): void {
  const brand = sharedSymbol(name);
  Object.defineProperty(Class.prototype, brand, { value: true });
  Object.defineProperty(Class, Symbol.hasInstance, {
    value(this: unknown, value: unknown): boolean {
      return this === Class ? brand in Object(value) : Function.prototype[Symbol.hasInstance].call(this, value);
    },
  });
}
