import { Writable } from 'node:stream';

import { callGuarded } from '../../core/async/guarded-call.js';
import { EventLines } from '../../watch/reflector/event-lines.js';
import { report } from '../../watch/report-error.js';
import { parsedOr, type Received, statusIn } from '../http/send.js';
import { parseReply } from '../models/long-integers.js';

/* oxlint-disable typescript/no-explicit-any */
export type EventCallback = (phase: string, apiObj: any, watchObj?: any) => void;
export type DoneCallback = (err: any) => void;

/** The request of a watch. A program's tests may supply a fake one. */
export interface RequestResult {
  pipe(stream: any): void;
  on(event: string, listener: (argument: any) => void): void;
  removeAllListeners(event: string): void;
  abort(): void;
}

export const SERVER_SIDE_CLOSE: object = { error: 'Connection closed on server' };

/**
 * Calls `callback` for each event, and then `done` once: with `null` if the server ended the watch. Calling the result
 * ends the watch early, and `done` then waits until the caller's own code has run.
 */
export function followEvents(request: RequestResult, callback: EventCallback, done: DoneCallback): DoneCallback {
  let isDone = false;
  const finish = (error: unknown, schedule = (tell: () => void) => tell()): void => {
    if (isDone) return;
    isDone = true;
    request.abort();
    schedule(() =>
      callGuarded(
        () => done(error),
        (thrown) => report("a watch's done callback", thrown, undefined),
      ),
    );
  };
  const lines = new EventLines();
  const deliver = (data: unknown): void => {
    const event = data as { type: string; object: unknown };
    if (isDone) return;
    callGuarded(
      () => callback(event.type, event.object, event),
      (thrown) => report("a watch's callback", thrown, undefined),
    );
  };
  const write = (chunk: Buffer, _: unknown, next: () => void): void => {
    try {
      for (const line of lines.completedBy(chunk)) if (line.trim() !== '') deliver(parseReply(line));
    } catch (error) {
      finish(error);
    }
    next();
  };
  // A mock's last event often has no newline. One that the server cut short is no JSON, and is dropped.
  const final = (next: () => void): void => {
    const [rest] = isDone ? [] : lines.completedBy(Buffer.from('\n'));
    const event = parsedOr(rest ?? '', null, parseReply);
    if (event !== null) deliver(event);
    next();
  };
  const fail = (error: unknown): void => finish(error);
  request.on('error', fail);
  request.pipe(new Writable({ write, final }).on('error', fail).once('close', () => finish(null)));
  return (reason) => finish(reason, queueMicrotask);
}

/**
 * The error for a refused watch. As in @kubernetes/client-node, its message is the HTTP status text, and the server's
 * Status is in `body`.
 */
export function watchRefusal({ status, text }: Received): Error {
  const name = process.getBuiltinModule('node:http').STATUS_CODES[status];
  return Object.assign(new Error(name), { statusCode: status, body: statusIn(text) ?? text });
}
