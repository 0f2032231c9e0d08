// A write may be sent long after its verb was called: after a login, or as a retry after throttling. A write gate is a
// check that runs just before each attempt. An apply uses one to stop writing once its lock on an ApplySet may have
// expired.
import type { Client } from '../client.js';
import type { DerivedClientOptions } from '../options.js';

/** The symbol is registered, since a program may load both the ES module and the CommonJS build. */
const WRITE_GATE = Symbol.for('keelson.writeGate');

/** The client awaits this function before each attempt at a write. If it rejects, the write is not sent. */
export type WriteGate = () => Promise<void>;

export function gated(kube: Client, gate: WriteGate): Client {
  return kube.with({ [WRITE_GATE]: gate } as DerivedClientOptions);
}

export function writeGateOf(options: DerivedClientOptions): WriteGate | undefined {
  return (options as { [WRITE_GATE]?: WriteGate })[WRITE_GATE];
}
