import { AbortScope, onAbort } from '../../core/async/abort.js';
import type { ApplyOptions } from '../options.js';

/** Routes `rollback.interrupt`. While the run has something to undo, it starts the rollback. At any other time it aborts the run. */
export class Interruption {
  /** Set from the run's first write until its objects are ready. */
  canRollBack = false;
  readonly #whole: AbortScope;
  readonly #rollout: AbortScope;
  readonly #unlisten: () => void;

  constructor({ rollback, signal }: ApplyOptions) {
    const interrupt = typeof rollback === 'object' ? rollback.interrupt : undefined;
    this.#whole = new AbortScope(signal);
    this.#rollout = new AbortScope();
    this.#unlisten = onAbort(interrupt, () =>
      (this.canRollBack ? this.#rollout : this.#whole).abort(interrupt!.reason),
    );
  }

  /** Aborts when the whole run must end. */
  get runSignal(): AbortSignal {
    return this.#whole.signal;
  }

  /** Aborts when the run must start no more writes, stop waiting, and roll back. Writes in flight are left to finish. */
  get rolloutSignal(): AbortSignal {
    return this.#rollout.signal;
  }

  release(): void {
    this.#unlisten();
    this.#whole.release();
  }
}
