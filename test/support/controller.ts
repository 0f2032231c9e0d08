import { onTestFinished } from 'vitest';

import { runController } from '../../src/entry/controller.js';
import { findProgram, pathFolders } from '../../src/files/find-program.js';
import { named, Widget } from './objects.js';

export const widget = (name, spec = {}, metadata = {}) => named(Widget, name, { spec, metadata });

/** A promise, with the function that resolves it. */
export function gate() {
  let open;
  return { passed: new Promise((resolve) => (open = resolve)), open };
}

/** Starts a controller of Widgets in the client's namespace, which is stopped when the test ends. */
export function started(kube, options, run = runController) {
  const [stopper, readiness, errors] = [new AbortController(), gate(), []];
  const ended = run(kube, {
    ...(run === runController && { for: Widget }),
    namespace: kube.namespace,
    signal: stopper.signal,
    onReady: readiness.open,
    onError: (error, { object }) => errors.push(`${object?.metadata.name ?? '-'}: ${error.message}`),
    ...options,
  });
  const stop = () => (stopper.abort(), ended);
  const settled = ended.catch(() => {});
  onTestFinished(() => (stopper.abort(), settled));
  return { ready: () => Promise.race([readiness.passed, ended]), errors, ended, stop };
}

/** Lease times that make a test short, and leave a busy machine a second to spare. */
export const BRISK = { leaseDurationMs: 3000, renewDeadlineMs: 2000, retryPeriodMs: 200 };

/** kube-controller-manager comes only from conda-forge. In CI its tests always run. */
export const lacksControllers =
  !process.env.CI &&
  ['kube-controller-manager', 'micromamba', 'conda'].every((name) => !findProgram(name, pathFolders()));
