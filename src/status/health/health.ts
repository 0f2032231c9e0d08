/** What `healthOf` makes of an object. */
export interface Health {
  /** `failed` means that the object cannot recover without a change, and `unknown` that nothing could be judged. */
  state: 'ready' | 'progressing' | 'failed' | 'unknown';
  /** One line of at most 300 characters, none of which is a control character. */
  reason: string;
}

export const ready = (reason: string): Health => ({ state: 'ready', reason });
export const progressing = (reason: string): Health => ({ state: 'progressing', reason });
export const failed = (reason: string): Health => ({ state: 'failed', reason });
export const unknown = (reason: string): Health => ({ state: 'unknown', reason });

export const NOT_OBSERVED: Health = progressing('its controller has not seen the latest change');

/** Adds a controller's own explanation to a reason, if there is one. */
export function explained(reason: string, detail: string | undefined): string {
  return detail ? `${reason}: ${detail}` : reason;
}
