import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { finished } from 'node:stream/promises';

import { onAbort } from '../../core/async/abort.js';
import { sleep } from '../../core/async/sleep.js';
import { codeOf } from '../../core/errors.js';

const LONGEST_STDERR_TAIL = 2000;
const LONGEST_OUTPUT = 1024 * 1024;
/**
 * How long to wait for the end of a failed plugin's standard error. A browser that it started may hold the pipe open.
 */
const STDERR_GRACE_MS = 200;

interface PluginOptions {
  env: NodeJS.ProcessEnv;
  /** Gives the plugin this process's standard input and standard error, so that it can prompt. */
  interactive: boolean;
  onOutput: ((text: string) => void) | undefined;
  /** Aborting it kills the plugin. */
  signal: AbortSignal;
}

/**
 * Runs a credential plugin with no shell, and returns its standard output. A `problem` may quote its standard error,
 * but never its arguments or standard output. The plugin does not keep this process alive, and is killed when the
 * process exits.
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
