import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';

import { createClient } from 'keelson';
import { Deployment } from 'keelson/kinds/apps/v1';
import { Pod, Service } from 'keelson/kinds/core/v1';
import { attach, copyFromPod, exec, findPod, logs, logStream, portForward, startExec } from 'keelson/pods';

import { exactly } from './exactly.mjs';

const kube = createClient();
const pod = await findPod(kube, Deployment, { name: 'web' });
exactly<Pod>()(pod);

exactly<string>()((await exec(kube, pod, { command: ['ls'], stdin: process.stdin })).stdout);
exactly<Buffer>()((await exec(kube, pod, { command: ['ls'], encoding: 'buffer' })).stdout);
exactly<string>()((await attach(kube, pod)).stderr);
// @ts-expect-error No shell reads a command.
await exec(kube, pod, { command: 'ls -l' });

const session = await startExec(kube, pod, { command: ['sh'], stdin: true, tty: process.stdout });
exactly<number>()(await session.exitCode);

for await (const { text } of logs(kube, Pod, { labelSelector: { app: 'web' }, follow: true })) exactly<string>()(text);
await pipeline(logStream(kube, pod), createWriteStream('web.log'));
exactly<string[]>()((await copyFromPod(kube, pod, { from: '/a', to: 'a' })).warnings);
exactly<number>()((await portForward(kube, Service, { name: 'web', port: 'http' })).localPort);
