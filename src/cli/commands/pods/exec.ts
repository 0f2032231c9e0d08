import type { Client } from '../../../client/client.js';
import { KeelsonError } from '../../../core/errors.js';
import type { KubeObjectInput } from '../../../core/object.js';
import { startExec } from '../../../pods/exec/start-session.js';
import { findPod } from '../../../pods/find-pod.js';
import { withClient } from '../../connect.js';
import { canUseTty, containerIn, POD_ARG, type SessionFlags, sessionFlags, targetOf } from '../../flags/pod.js';
import { collectList } from '../../flags/values.js';
import { joinSession } from '../../terminal/pod-session.js';
import type { Verb } from '../../verb.js';

interface ExecFlags extends SessionFlags {
  filename?: string[];
}

export function define(verb: Verb): void {
  verb
    .flags(sessionFlags())
    .usage('[options] <pod> -- <command...>')
    .argument('[words...]', `${POD_ARG}; then --, and the command`)
    .option('-f, --filename <path>', 'a manifest that names the Pod, in place of an argument', collectList)
    .completes('pod')
    .examples('exec web-0 -- ls /data', 'exec -it deploy/web -- sh')
    .handler((flags: ExecFlags, words) => {
      const split = words.length - verb.countAfterDashes;
      return runExec(flags, words.slice(0, split), words.slice(split));
    });
}

async function runExec(flags: ExecFlags, words: string[], command: string[]): Promise<void> {
  if (command.length === 0 || words.length + Number(flags.filename !== undefined) !== 1) {
    throw new KeelsonError('exec needs a Pod, then --, then a command, as in: keelson exec web -- ls -l');
  }
  await withClient(flags, async (kube) => {
    const target = words[0] === undefined ? await targetInFile(kube, flags) : await targetOf(kube, words[0]);
    const pod = await findPod(kube, target, { podTimeoutMs: flags.podRunningTimeout });
    const options = { container: containerIn(pod, flags), stdin: flags.stdin, tty: canUseTty(flags) };
    await joinSession(await startExec(kube, pod, { ...options, command }), options);
  });
}

async function targetInFile(kube: Client, flags: ExecFlags): Promise<KubeObjectInput> {
  const select = await (await import('../../flags/selection.js')).parseSelection('exec', [], flags);
  const { named } = await select(kube);
  if (named.length !== 1) throw new KeelsonError(`exec needs one object, and -f gives ${named.length}`);
  return named[0]!;
}
