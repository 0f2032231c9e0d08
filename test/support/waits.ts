import { inject } from 'vitest';

import { clientFor } from './cluster.js';

export const setStatus = (kube, object, status) => kube.patch(object, { subresource: 'status', merge: { status } });

/** An `onProgress` that calls `act` once, when the wait has begun. */
export function onceWaiting(act) {
  let hasActed = false;
  return ({ stage }) => {
    if (stage !== 'wait' || hasActed) return;
    hasActed = true;
    void act();
  };
}

/** Writes an Event about a live object, by default a warning. */
export function warn(kube, { apiVersion, kind, metadata: { name, namespace, uid } }, reason, message, fields) {
  const involvedObject = { apiVersion, kind, name, namespace, uid };
  const metadata = { generateName: 'event-', namespace };
  return kube.create({
    apiVersion: 'v1',
    kind: 'Event',
    metadata,
    involvedObject,
    type: 'Warning',
    reason,
    message,
    ...fields,
  });
}

/** A client in the same namespace, the URLs of its reads, and a promise that its first watch has been answered. */
export function recordingClient({ namespace }) {
  const reads = [];
  let onWatch;
  const firstWatch = new Promise((resolve) => (onWatch = resolve));
  const onRequest = ({ method, url }) => {
    if (method === 'GET') reads.push(decodeURIComponent(url));
    return () => url.includes('watch=true') && onWatch();
  };
  return { client: clientFor(inject('kubeconfig'), { namespace, onRequest }), reads, firstWatch };
}
