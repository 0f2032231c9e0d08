import { onTestFinished } from 'vitest';

import { serveWebhooks } from '../../src/entry/webhooks.js';
import { gate } from './controller.js';

/** Serves webhooks until the test ends, and resolves once they listen. */
export async function serving(options) {
  const [stopper, listening, errors] = [new AbortController(), gate(), []];
  const ended = serveWebhooks({
    signal: stopper.signal,
    onListening: listening.open,
    onError: (error, { webhook }) => errors.push({ error, webhook }),
    ...options,
  });
  const stop = () => (stopper.abort(), ended);
  onTestFinished(() => stop().catch(() => {}));
  const { port } = await Promise.race([listening.passed, ended]);
  return { port, errors, messages: () => errors.map(({ error }) => error.message), stop };
}
