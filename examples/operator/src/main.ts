import { createClient } from 'keelson';

import { runOperator } from './operator.js';

const stopper = new AbortController();
for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => stopper.abort());

// If the Lease is lost this rejects, the process exits, and the kubelet starts it again as a standby.
await runOperator(createClient(), {
  signal: stopper.signal,
  endpoints: { port: Number(process.env['PORT'] ?? 8080) },
  onReady: () => console.log('leading'),
  onError: (error, { object }) => console.error(object?.metadata ?? {}, error.message),
});
