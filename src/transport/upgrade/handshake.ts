import type { Socket } from 'node:net';

import type { Headers } from '../contract.js';
import type { Link, LinkOptions } from './link.js';

/** The part of an HTTP upgrade that differs between WebSocket and SPDY. */
export interface Handshake {
  /** The headers to add to the request. */
  headers: Headers;
  /**
   * Makes the link, given the headers of the 101 response. It throws `UpgradeMismatch` if they grant another protocol.
   */
  accept(granted: Headers, socket: Socket, options: LinkOptions): Link;
}
