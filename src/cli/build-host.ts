import type { BuildHost } from '../kustomize/loader/host.js';
import { withHost } from '../manifests/build.js';
import { withSignalCleanup } from './terminal/signals.js';

/** Runs a build on the disk. If a signal arrives, the build's scratch folders are removed before the process ends. */
export function withBuildHost<Built>(build: (host: BuildHost, signal: AbortSignal) => Promise<Built>): Promise<Built> {
  return withSignalCleanup((signal, catchSignals) => withHost({ signal }, (host) => build(host, signal), catchSignals));
}
