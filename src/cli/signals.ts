const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/**
 * Lets work clean up before a signal ends the process. Signals abort it only from when it calls `catchSignals`, since a
 * handler cannot run while it computes.
 */
export async function tidily<Result>(
  work: (signal: AbortSignal, catchSignals: () => void) => Promise<Result>,
): Promise<Result> {
  const controller = new AbortController();
  const stop = (signal: NodeJS.Signals): void => controller.abort(signal);
  let isCatching = false;
  const catchSignals = (): void => {
    if (!isCatching) for (const signal of SIGNALS) process.on(signal, stop);
    isCatching = true;
  };
  try {
    return await work(controller.signal, catchSignals);
  } finally {
    if (isCatching) {
      // A signal that came meanwhile is delivered when the event loop next polls, which is between these two turns.
      await new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
      for (const signal of SIGNALS) process.off(signal, stop);
      // Windows can send no SIGHUP, and ends a process alike for each of the others.
      const ending = process.platform === 'win32' ? 'SIGTERM' : (controller.signal.reason as NodeJS.Signals);
      if (controller.signal.aborted) process.kill(process.pid, ending);
    }
  }
}
