import { createClient } from 'keelson';
import { runControllers } from 'keelson/controller';
import { stringifyAll } from 'keelson/yaml';

import { manifests, operator } from './operator.js';

const [command, image] = process.argv.slice(2);
const stopper = new AbortController();
for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => stopper.abort());

// If the Lease is lost the run rejects, the process exits, and the kubelet starts it again as a standby.
if (command === 'manifests') process.stdout.write(stringifyAll(manifests(image)));
else
  await runControllers(createClient(), { ...operator, signal: stopper.signal, onReady: () => console.log('leading') });
