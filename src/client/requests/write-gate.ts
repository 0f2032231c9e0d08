// A write may be sent long after it was called for: after a login, or again after throttling. A gate is asked last.
import type { Client } from '../client.js';
import type { DerivedClientOptions } from '../options.js';

/** It is a registered symbol, since a program may load both the ES module and the CommonJS build. */
const WRITE_GATE = Symbol.for('keelson.writeGate');

/** Is awaited just before each attempt at a write, and stops the write by rejecting. */
export type WriteGate = () => Promise<void>;

export function gated(kube: Client, gate: WriteGate): Client {
  return kube.with({ [WRITE_GATE]: gate } as DerivedClientOptions);
}

export function writeGateOf(options: DerivedClientOptions): WriteGate | undefined {
  return (options as { [WRITE_GATE]?: WriteGate })[WRITE_GATE];
}
