import { KeelsonError } from '../../core/errors.js';

/** An expression that keelson cannot compile. The message says why, and does not repeat the expression. */
export class CelCompileError extends KeelsonError {
  /** Whether the API server refuses the expression too. It is false if the expression is only beyond a limit of keelson's. */
  readonly isCertain: boolean;

  constructor(message: string, isCertain: boolean = true) {
    super(message);
    this.isCertain = isCertain;
  }
}
