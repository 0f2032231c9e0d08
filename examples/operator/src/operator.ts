import { type Client, whyNotReady } from 'keelson';
import {
  findCondition,
  ownedBy,
  type ReconcileContext,
  runController,
  type RunControllersOptions,
  setCondition,
} from 'keelson/controller';
import { Deployment } from 'keelson/kinds/apps/v1';
import { ConfigMap, Service } from 'keelson/kinds/core/v1';

import { childrenOf, MANAGED } from './children.js';
import { Site } from './kinds/sites.example/v1.js';

const NAME = 'site-operator';

async function reconcile(site: Site, { kube, signal, recordEvent }: ReconcileContext): Promise<void> {
  const { page, servers, address } = childrenOf(site);
  const options = { fieldManager: NAME, force: true, signal };
  await kube.serverSideApply(ownedBy(site, page), options);
  await kube.serverSideApply(ownedBy(site, address), options);
  const deployment = await kube.serverSideApply(ownedBy(site, servers), options);

  const waitingFor = whyNotReady(deployment)?.reason;
  if (waitingFor !== undefined) {
    await setCondition(kube, site, { type: 'Ready', status: false, reason: 'RollingOut', message: waitingFor });
    return;
  }
  await setCondition(kube, site, { type: 'Ready', status: true, reason: 'Serving' });
  if (findCondition(site, 'Ready')?.status !== 'True')
    await recordEvent({ reason: 'Serving', message: 'The page is up' });
}

/** Serves every Site in the cluster, while this replica holds the Lease. */
export function runOperator(
  kube: Client,
  options: Pick<RunControllersOptions, 'signal' | 'endpoints' | 'onReady' | 'onError'>,
): Promise<void> {
  return runController(kube, {
    ...options,
    name: NAME,
    for: Site,
    owns: [ConfigMap, Deployment, Service],
    caches: [ConfigMap, Deployment, Service].map((kind) => ({ kind, labelSelector: MANAGED })),
    reconcile,
    leaderElection: { name: NAME },
  });
}
