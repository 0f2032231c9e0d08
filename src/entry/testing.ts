export { type ControlPlane, type ControlPlaneOptions, startControlPlane } from '../testing/control-plane.js';
export type { LocalWebhooks } from '../testing/webhooks/local-webhooks.js';
export { installControlPlane, type InstallOptions } from '../testing/install.js';
export type { ControlPlanePrograms } from '../testing/programs.js';
export { markFailed, type MarkFailedOptions } from '../testing/mark/mark-failed.js';
export { markReady, type MarkReadyOptions } from '../testing/mark/mark-ready.js';
export { type Reconciled, reconcileOnce } from '../controller/reconcile-once.js';
