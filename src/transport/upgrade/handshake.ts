import type { Socket } from 'node:net';

import type { Headers } from '../contract.js';
import type { Link, LinkOptions } from './link.js';

/** One protocol's part in an upgrade. */
export interface Handshake {
  /** What the request says besides its own headers. */
  headers: Headers;
  /** Given the headers of the reply that granted the upgrade. It throws `UpgradeMismatch` if they are the wrong ones. */
  accept(granted: Headers, socket: Socket, options: LinkOptions): Link;
}
