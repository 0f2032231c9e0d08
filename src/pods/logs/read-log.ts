import type { Client } from '../../client/client.js';
import { KeelsonError } from '../../core/errors.js';
import { MAX_LOG_LINE_BYTES } from '../../core/limits.js';
import type { Pod } from '../../kinds/core/v1.js';
import { containersOf, defaultContainer } from '../containers.js';
import { podPath } from '../open-link.js';
import { type LogOptions, logQuery } from './log-options.js';

export const NEWLINE = 0x0a;
/** How a line begins when timestamps are asked for. */
export const TIMESTAMP: RegExp = /^(\d{4}-\S+) /;

/** One container's log. */
export interface LogSource {
  pod: Pod;
  container: string;
}

export interface LogPiece {
  source: LogSource;
  bytes: Buffer;
}

export function sourcesOf(pod: Pod, { container, allContainers }: LogOptions): LogSource[] {
  if (allContainers === true) return containersOf(pod).map(({ name }) => ({ pod, container: name }));
  return [{ pod, container: container ?? defaultContainer(pod) }];
}

export async function* readLog(kube: Client, source: LogSource, options: LogOptions): AsyncGenerator<LogPiece, void> {
  const request = { path: podPath(source.pod, 'log'), query: logQuery(source.container, options) };
  for await (const chunk of kube.stream({ ...request, accept: 'application/json, */*', signal: options.signal })) {
    yield { source, bytes: Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length) };
  }
}

/** Reads a log in pieces that each hold whole lines. Only the last line of the log may lack its newline. */
export async function* readLines(kube: Client, source: LogSource, options: LogOptions): AsyncGenerator<LogPiece, void> {
  let [pending, pendingBytes] = [[] as Buffer[], 0];
  for await (const { bytes } of readLog(kube, source, options)) {
    const end = bytes.lastIndexOf(NEWLINE) + 1;
    if (end > 0) {
      yield { source, bytes: Buffer.concat([...pending, bytes.subarray(0, end)]) };
      [pending, pendingBytes] = [[], 0];
    }
    pending.push(bytes.subarray(end));
    pendingBytes += bytes.length - end;
    if (pendingBytes > MAX_LOG_LINE_BYTES) {
      const limit = `${MAX_LOG_LINE_BYTES / 1024 / 1024} MiB`;
      throw new KeelsonError(`a line in the log of ${titleOf(source)} is longer than the limit of ${limit}`);
    }
  }
  if (pendingBytes > 0) yield { source, bytes: Buffer.concat(pending) };
}

export function titleOf({ pod, container }: LogSource): string {
  return `pod/${pod.metadata.name}/${container}`;
}

/** Splits bytes into lines, each of which keeps its newline. */
export function* linesIn(bytes: Buffer): Generator<Buffer, void> {
  for (let start = 0; start < bytes.length;) {
    const end = bytes.indexOf(NEWLINE, start) + 1 || bytes.length;
    yield bytes.subarray(start, end);
    start = end;
  }
}
