import type { Supervisor } from './supervisor.js';

/** What an installer, conda's or envtest's, is given for one attempt to install etcd and kube-apiserver. */
export interface Installation {
  /** Runs the installer's programs. Its folder is for scratch files, and is removed afterwards. */
  supervisor: Supervisor;
  /** The folder that the installer must create and put the programs in. */
  staging: string;
  /** Takes a line about the installer's progress. */
  report: (message: string) => void;
  signal: AbortSignal | undefined;
}
