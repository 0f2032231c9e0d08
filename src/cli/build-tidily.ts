import type { BuildHost } from '../kustomize/loader/host.js';
import { withHost } from '../manifests/build.js';
import { tidily } from './signals.js';

/** Removes the scratch folders, once there are any, before a signal ends the process. */
export function buildTidily<Built>(build: (host: BuildHost, signal: AbortSignal) => Promise<Built>): Promise<Built> {
  return tidily((signal, catchSignals) => withHost({ signal }, (host) => build(host, signal), catchSignals));
}
