import { abortable } from './abort.js';
import { after } from './timers.js';

export async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  let cancel: (() => void) | undefined;
  try {
    await abortable(new Promise<void>((resolve) => (cancel = after(ms, resolve))), signal);
  } finally {
    cancel?.();
  }
}

/** How long to wait after `failures` in a row: doubling up to a cap, less up to half so that clients spread out. */
export function backoffMs(failures: number, firstMs: number, maxMs: number): number {
  return Math.min(firstMs * 2 ** (failures - 1), maxMs) * (1 - Math.random() / 2);
}
