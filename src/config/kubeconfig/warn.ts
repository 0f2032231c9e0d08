import { oneLine } from '../../core/errors.js';

export type OnWarning = (message: string) => void;

/** Gives a warning about the kubeconfig to the caller's callback. With no callback it becomes a process warning. */
export function warn(onWarning: OnWarning | undefined, message: string): void {
  if (onWarning === undefined) process.emitWarning(oneLine(message), 'KeelsonWarning');
  else onWarning(oneLine(message));
}
