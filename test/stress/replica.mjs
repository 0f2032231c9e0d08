// One contender for a Lease. While it works, it appends a line to a log that all contenders share, every 10 ms.
import { appendFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';

import { createClient, isKeelsonError } from 'keelson';
import { runController, withLease } from 'keelson/controller';

const { name, style, log, lease } = JSON.parse(process.argv[2]);
const kube = createClient();

async function work(signal) {
  const term = crypto.randomUUID();
  for (; !signal.aborted; await delay(10)) appendFileSync(log, `${name} ${term}\n`);
}

const controller = {
  for: { apiVersion: 't.example/v1', kind: 'Widget' },
  namespace: kube.namespace,
  reconcile: (_, { signal }) => work(signal),
  reconcileTimeoutMs: Infinity,
  leaderElection: lease,
};

process.stdin.resume().on('end', () => process.exit());
for (;;) {
  try {
    await (style === 'controller' ? runController(kube, controller) : withLease(kube, lease, work));
  } catch (error) {
    if (!isKeelsonError(error)) throw error;
    await delay(100);
  }
}
