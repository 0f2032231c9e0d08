// nock 15 and msw 3 share @mswjs/interceptors, which replaces `net.Socket.prototype.connect`. A socket that it takes over
// hands each write to the mock, and TLS on such a socket can report a handshake that never took place.
import { connect, type Socket, type TcpNetConnectOpts } from 'node:net';

/** The global through which @mswjs/interceptors exempts a connection. It is not part of that package's public API. */
interface Interceptors {
  __MSW_INTERNAL_CONNECTION_CONTEXT?: { run?: (open: () => Socket) => Socket };
}

/** Node's sockets inherit these methods, so a socket that has its own sends its bytes through other code. */
const WRITE_METHODS = ['write', '_write', '_writeGeneric'];

/** Whether nock 15 or msw 3 has been loaded. */
export function hasSocketMocks(): boolean {
  return (globalThis as Interceptors).__MSW_INTERNAL_CONNECTION_CONTEXT !== undefined;
}

/** `net.connect`, exempt from the interception of nock and msw. */
export function connectUnintercepted(options: TcpNetConnectOpts): Socket {
  const open = (): Socket => connect(options);
  return (globalThis as Interceptors).__MSW_INTERNAL_CONNECTION_CONTEXT?.run?.(open) ?? open();
}

/** Throws if other code has taken over the socket's writes, as an interceptor that offers no exemption does. */
export function refuseIntercepted(socket: Socket): void {
  if (WRITE_METHODS.some((name) => Object.hasOwn(socket, name))) {
    throw new Error('something in this process, such as a mocking package, has taken over its socket');
  }
}
