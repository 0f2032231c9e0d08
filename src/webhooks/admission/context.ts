import type { ReviewScope } from '../review.js';
import type { AdmissionRequest } from './request.js';
import type { AdmissionContext, Operation, UserInfo } from './types.js';

type Context = AdmissionContext<unknown>;

/** A hook's second argument. Its signal is made only if the hook reads it. */
export class HookContext implements Context {
  /**
   * The getter is an own property, so that it survives `{ ...context }`. All contexts share it, since V8 keeps an
   * object with a getter of its own, and so the whole review, until a full collection.
   */
  static readonly #signal: PropertyDescriptor = {
    enumerable: true,
    get(this: HookContext): AbortSignal {
      return this.#scope.signal;
    },
  };

  readonly #scope: ReviewScope;
  readonly operation: Operation;
  readonly previous: unknown;
  readonly user: UserInfo;
  readonly dryRun: boolean;
  readonly subresource: string | undefined;
  readonly name: string | undefined;
  readonly namespace: string | undefined;
  readonly deny: Context['deny'];
  readonly warn: Context['warn'];
  declare readonly signal: AbortSignal;

  constructor(request: AdmissionRequest, scope: ReviewScope, { deny, warn }: Pick<Context, 'deny' | 'warn'>) {
    this.#scope = scope;
    this.operation = request.operation;
    this.previous = request.previous;
    this.user = request.user;
    this.dryRun = request.dryRun;
    this.subresource = request.subresource;
    this.name = request.name;
    this.namespace = request.namespace;
    this.deny = deny;
    this.warn = warn;
    Object.defineProperty(this, 'signal', HookContext.#signal);
  }
}
