export { type ControlPlane, type ControlPlaneOptions, startControlPlane } from '../testing/control-plane.js';
export { installControlPlane, type InstallOptions } from '../testing/install.js';
export type { ControlPlanePrograms } from '../testing/programs.js';
export { markReady, type MarkReadyOptions } from '../testing/mark-ready.js';
