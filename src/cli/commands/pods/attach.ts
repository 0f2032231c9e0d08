import { containersOf } from '../../../pods/containers.js';
import { startAttach } from '../../../pods/exec/start-session.js';
import { findPod } from '../../../pods/find-pod.js';
import { withClient } from '../../connect.js';
import {
  canUseTty,
  containerIn,
  POD_ARG,
  printUnlessQuiet,
  type SessionFlags,
  sessionFlags,
  targetOf,
} from '../../flags/pod.js';
import { joinSession } from '../../terminal/pod-session.js';
import type { Verb } from '../../verb.js';

export function define(verb: Verb): void {
  verb
    .flags(sessionFlags())
    .argument('<pod>', POD_ARG)
    .argument('[name]', 'for the form TYPE NAME')
    .completes('pod')
    .examples('attach -it web-0 -c app')
    .handler(runAttach);
}

async function runAttach(flags: SessionFlags, words: string[]): Promise<void> {
  await withClient(flags, async (kube) => {
    const pod = await findPod(kube, await targetOf(kube, words.join('/')), { podTimeoutMs: flags.podRunningTimeout });
    const container = containerIn(pod, flags);
    // The container's spec decides whether it has a terminal, whatever -t says.
    const hasTty = containersOf(pod).some(({ name, tty }) => name === container && tty === true);
    if (flags.tty === true && !hasTty)
      printUnlessQuiet(flags, `Unable to use a TTY - container ${container} did not allocate one`);
    const options = { container, stdin: flags.stdin, tty: canUseTty({ ...flags, tty: hasTty }) };
    const session = await startAttach(kube, pod, options);
    if (options.tty) printUnlessQuiet(flags, "If you don't see a command prompt, try pressing enter.");
    await joinSession(session, options);
  });
}
