import { connect, createServer } from 'node:net';

import { adminEntries, clientFor, kubeconfigWith } from './cluster.js';
import { front } from './gateways.js';
import { listen } from './stand-in.js';

/**
 * A TCP relay to a real API server, which breaks links when told to. With `plain`, what passes through it is HTTP/1.1
 * without TLS, so that a cut can fall on any byte of an event. Otherwise it is HTTP/2.
 */
export async function faultyRelay({ namespace, plain = false, entries = adminEntries(), ...options } = {}) {
  const { cluster, seen } = plain ? await front({ secure: false, entries }) : entries;
  const url = new URL(cluster.server);
  const links = new Set();
  let allowance = Infinity;
  let mode = 'open';

  const server = createServer((near) => {
    if (mode === 'refusing') return void near.resetAndDestroy();
    const far = connect(Number(url.port), '127.0.0.1');
    const link = { near, isStalled: mode === 'silent' };
    links.add(link);
    near.on('data', (bytes) => link.isStalled || far.write(bytes));
    far.on('data', (bytes) => {
      if (link.isStalled) return;
      if (bytes.length <= allowance) {
        allowance -= bytes.length;
        return void near.write(bytes);
      }
      near.end(bytes.subarray(0, allowance));
      [allowance, link.isStalled] = [Infinity, true];
      relay.cuts++;
    });
    far.on('error', () => {}).on('close', () => link.isStalled || near.end());
    near.on('close', () => (links.delete(link), far.destroy()));
  });

  const address = `${url.protocol}//127.0.0.1:${(await listen(server)).port}`;
  const kubeconfig = kubeconfigWith({ cluster: { ...cluster, server: address }, user: entries.user, namespace });
  const relay = {
    kubeconfig,
    kube: clientFor(kubeconfig, options),
    cuts: 0,
    /** How many watches are open, if it is `plain`. */
    watches: () => seen.filter(({ url, isOpen }) => isOpen && url.includes('watch=true')).length,
    reset: () => {
      for (const { near } of links) near[near.writableEnded ? 'destroy' : 'resetAndDestroy']();
    },
    /** Stalls the open connections: they stay open, and never carry anything again. */
    stall() {
      for (const link of links) link.isStalled = true;
    },
    /** Closes the connection on which the server next sends more than this many bytes in all. */
    cutAfter(bytes) {
      allowance = bytes;
    },
    /** Until `heal`, every link is reset, or if it is `silent`, stalled. */
    partition: ({ silent = false } = {}) => {
      mode = silent ? 'silent' : 'refusing';
      if (silent) relay.stall();
      else relay.reset();
    },
    /** New links work again. */
    heal: () => {
      [mode, allowance] = ['open', Infinity];
    },
  };
  return relay;
}
