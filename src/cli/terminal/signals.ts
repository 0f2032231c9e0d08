const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** Under npx or `npm run`, one Ctrl-C arrives twice: from the terminal, and again from npm. */
const ECHO_MS = 500;

/**
 * Lets `work` clean up before SIGINT, SIGTERM or SIGHUP ends the process. Once `work` has called `catchSignals`, such a
 * signal aborts its `AbortSignal`, and is raised again when `work` has ended. Until then a signal kills at once, which
 * matters because a handler cannot run during synchronous work.
 */
export async function withSignalCleanup<Result>(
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
      // Windows cannot send SIGHUP, and treats the other two signals alike.
      const ending = process.platform === 'win32' ? 'SIGTERM' : (controller.signal.reason as NodeJS.Signals);
      if (controller.signal.aborted) process.kill(process.pid, ending);
    }
  }
}

/**
 * Gives `work` a signal that the first SIGINT, SIGTERM or SIGHUP aborts, and lets it go on. A later one ends the process.
 * So does the first, if `work` rejects with it.
 */
export async function withInterrupt<Result>(work: (interrupt: AbortSignal) => Promise<Result>): Promise<Result> {
  const controller = new AbortController();
  const unlisten = (): void => SIGNALS.forEach((signal) => process.off(signal, interrupt));
  const end = (signal: NodeJS.Signals): void => {
    unlisten();
    process.kill(process.pid, signal);
  };
  let firstAt: number | undefined;
  const interrupt = (signal: NodeJS.Signals): void => {
    if (performance.now() - (firstAt ??= performance.now()) > ECHO_MS) end(signal);
    controller.abort(signal);
  };
  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    return await work(controller.signal);
  } catch (error) {
    if (controller.signal.aborted && error === controller.signal.reason) end(error as NodeJS.Signals);
    throw error;
  } finally {
    unlisten();
  }
}
