import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { finished } from 'node:stream/promises';

import { onAbort } from '../../core/async/abort.js';
import { sleep } from '../../core/async/sleep.js';
import { codeOf } from '../../core/errors.js';

const LONGEST_STDERR_TAIL = 2000;
const LONGEST_OUTPUT = 1024 * 1024;
/** A browser that the plugin started may hold its standard error open, so the end of that is not awaited for long. */
const STDERR_GRACE_MS = 200;

interface PluginOptions {
  env: NodeJS.ProcessEnv;
  /** Hands it the terminal, for its prompts. */
  interactive: boolean;
  onOutput: ((text: string) => void) | undefined;
  /** It kills the plugin. */
  signal: AbortSignal;
}

/**
 * Runs a credential plugin with no shell, and gives what it printed. A problem never quotes its arguments or output.
 * The run does not keep this process alive, and ends with it.
 */
export async function runPlugin(
  command: string,
  args: string[],
  { env, interactive, onOutput, signal }: PluginOptions,
): Promise<string | { problem: string }> {
  signal.throwIfAborted();
  let [output, stderrTail] = ['', ''];
  let thrown: { error: unknown } | undefined;
  let release = (): void => {};
  try {
    const [stdin, stderr] = interactive ? (['inherit', 'inherit'] as const) : (['ignore', 'pipe'] as const);
    const child = spawn(command, args, { env, stdio: [stdin, 'pipe', stderr], windowsHide: true });
    const stop = (): void => {
      child.kill('SIGKILL');
      child.stdout?.destroy();
    };
    const unlisten = onAbort(signal, stop);
    process.once('exit', stop);
    release = (): void => {
      unlisten();
      process.off('exit', stop);
    };
    child.stdout?.setEncoding('utf8').on('data', (text: string) => (output += text).length > LONGEST_OUTPUT && stop());
    child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      stderrTail = (stderrTail + text).slice(-LONGEST_STDERR_TAIL);
      try {
        onOutput?.(text);
      } catch (error) {
        thrown ??= { error };
        stop();
      }
    });
    for (const handle of [child, child.stdout as Socket | null, child.stderr as Socket | null]) handle?.unref();

    const [[code, cause]] = (await Promise.all([once(child, 'exit'), finished(child.stdout!)])) as [
      [number | null, string],
      void,
    ];
    if (thrown !== undefined) throw thrown.error;
    if (code === 0) return output;
    if (child.stderr !== null) await Promise.race([finished(child.stderr), sleep(STDERR_GRACE_MS)]);
    const ending = code === null ? `was ended by ${cause}` : `failed with exit status ${code}`;
    return { problem: stderrTail.trim() === '' ? ending : `${ending}: ${stderrTail.trim()}` };
  } catch (error) {
    if (thrown !== undefined) throw thrown.error;
    if (output.length > LONGEST_OUTPUT) return { problem: 'printed more than 1 MiB' };
    const code = String(codeOf(error));
    return { problem: code === 'ENOENT' ? 'was not found' : `cannot be run (${code})` };
  } finally {
    release();
  }
}
