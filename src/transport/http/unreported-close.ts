// Works around a fault in Node 20 and 24. When a write fails because the peer has closed the connection, Node's HTTP/2
// drops the error. If a second write follows before the socket is next read, Node's TLS queues it behind the first for
// ever, and HTTP/2 stops reading until that write is done. No event then reports the close, so this file polls the
// operating system for it.
import type { Socket } from 'node:net';

import { connectionLost } from '../failures.js';

const CHECK_INTERVAL_MS = 500;

/** Destroys the socket of an HTTP/2 session within a second of a close that Node has missed. */
export function watchForUnreportedClose(socket: Socket): void {
  let bytesAtLastCheck: number | undefined;
  const check = (): void => {
    if (hasPeer(socket)) return;
    // Replies that arrived before the close may still be unread, so the socket is destroyed only once reading has
    // stopped.
    if (socket.bytesRead === bytesAtLastCheck) socket.destroy(connectionLost('the other end closed it'));
    bytesAtLastCheck = socket.bytesRead;
  };
  const timer = setInterval(check, CHECK_INTERVAL_MS).unref();
  socket.once('close', () => clearInterval(timer));
}

/**
 * Asks getpeername(2), which fails once a connection is reset. `remoteAddress` would not do, since it keeps its first
 * answer. On a runtime that has no such handle, the session's pings find the close.
 */
function hasPeer(socket: Socket): boolean {
  const { _handle: handle } = socket as { _handle?: { getpeername?: (address: object) => unknown } | null };
  const status = handle?.getpeername?.({});
  return typeof status !== 'number' || status >= 0;
}
