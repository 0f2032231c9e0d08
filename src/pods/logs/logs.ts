// `kubectl logs`, as lines and as a stream of bytes.
import { Readable } from 'node:stream';

import type { Client } from '../../client/client.js';
import { AbortScope } from '../../core/async/abort.js';
import { leavable } from '../../core/async/leavable.js';
import { report } from '../../watch/report-error.js';
import { isGroup, listGroup, readIfNeeded } from '../find-pod.js';
import type { PodTarget } from '../options.js';
import { followLogs } from './follow-logs.js';
import { checkLogOptions, type LogOptions } from './log-options.js';
import { linesIn, type LogPiece, readLines, readLog, sourcesOf, TIMESTAMP, titleOf } from './read-log.js';

/** One line of a log. */
export interface LogLine {
  /** The Pod's name. */
  pod: string;
  container: string;
  /** Without its line break or its timestamp. */
  text: string;
  /** With the option `timestamps`: RFC 3339, to the nanosecond. */
  timestamp?: string;
}

/** What `logStream` takes. */
export interface LogStreamOptions extends LogOptions {
  /** Begins each line with `[pod/NAME/CONTAINER] `. */
  prefix?: boolean | undefined;
}

/**
 * Gives the lines of a Pod's log, or of the logs of all the Pods that a workload or a selector has.
 *
 * @example
 * for await (const { pod, text } of logs(kube, Deployment, { name: 'web', follow: true, signal })) console.log(pod, text);
 */
export function logs(kube: Client, target: PodTarget, options: LogOptions = {}): AsyncGenerator<LogLine, void> {
  return leavable(async function* (left) {
    checkLogOptions('logs', options);
    for await (const piece of piecesOf(kube, target, options, readLines, left)) {
      for (const line of logLinesOf(piece, options.timestamps)) {
        if (options.signal?.aborted === true) break;
        yield line;
      }
    }
  });
}

export function* logLinesOf({ source, bytes }: LogPiece, hasTimestamps = false): Generator<LogLine, void> {
  const [pod, container] = [source.pod.metadata.name, source.container];
  for (const line of linesIn(bytes)) {
    const text = line.toString().replace(/\r?\n$/, '');
    const [stamp, timestamp] = (hasTimestamps && TIMESTAMP.exec(text)) || [];
    yield timestamp === undefined
      ? { pod, container, text }
      : { pod, container, text: text.slice(stamp!.length), timestamp };
  }
}

/**
 * Gives the same logs as `logs`, as a stream of their bytes. Logs that are followed together never mix within a line.
 *
 * @example
 * await pipeline(logStream(kube, pod), createWriteStream('web.log'));
 */
export function logStream(kube: Client, target: PodTarget, options: LogStreamOptions = {}): Readable {
  const chunks = leavable(async function* (left) {
    checkLogOptions('logStream', options, ['prefix']);
    const hasPrefix = options.prefix === true;
    for await (const { source, bytes } of piecesOf(kube, target, options, hasPrefix ? readLines : readLog, left)) {
      const prefix = Buffer.from(`[${titleOf(source)}] `);
      yield hasPrefix ? Buffer.concat([...linesIn(bytes)].flatMap((line) => [prefix, line])) : bytes;
    }
  });
  return Readable.from(chunks, { objectMode: false });
}

async function* piecesOf(
  kube: Client,
  target: PodTarget,
  options: LogOptions,
  read: typeof readLog,
  left: AbortSignal,
): AsyncGenerator<LogPiece, void> {
  const scope = new AbortScope(options.signal, kube.closed, left);
  const terms = { ...options, signal: scope.signal };
  try {
    const found = await readIfNeeded(kube, target, terms);
    const [group, pods] = isGroup(found) ? [found, await listGroup(kube, found, scope.signal)] : [undefined, [found]];
    const sources = pods.flatMap((pod) => sourcesOf(pod, options));
    if (options.follow === true && options.previous !== true && (group !== undefined || sources.length > 1)) {
      yield* followLogs(kube, pods, group, terms);
      return;
    }
    for (const source of sources) {
      try {
        yield* read(kube, source, terms);
      } catch (error) {
        if (options.onError === undefined || scope.signal.aborted) throw error;
        report('logs', error, options.onError);
      }
    }
    scope.signal.throwIfAborted();
  } catch (error) {
    if (!scope.signal.aborted) throw error;
    if (options.follow !== true && !left.aborted) throw scope.signal.reason;
  } finally {
    scope.abort();
    scope.release();
  }
}
