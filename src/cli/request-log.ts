import type { ObservedRequest, RequestHook } from '../client/requests/request-hook.js';
import { messageOf, oneLine } from '../core/errors.js';
import { printNote } from './print.js';

/** How much of a body each of kubectl's levels from 8 on shows. */
const BODY_LENGTHS = [1024, 10_240, Infinity];

/** What `-v` prints: from level 6 each request, from 7 its headers, and from 8 the bodies. */
export function requestLog(level: number): RequestHook | undefined {
  if (level < 6) return undefined;
  const longest = level < 8 ? 0 : BODY_LENGTHS[Math.min(level, 10) - 8]!;
  const details = (arrow: string, { headers, body = '' }: Pick<ObservedRequest, 'headers' | 'body'>): string[] =>
    [
      ...(level < 7 ? [] : Object.entries(headers).map(([name, value]) => `${name}: ${String(value)}`)),
      ...(longest === 0 || body === '' ? [] : [body.length > longest ? `${body.slice(0, longest)}…` : body]),
    ].map((line) => `  ${arrow} ${oneLine(line)}`);
  return (request) => (reply) => {
    const summary = `${request.method} ${request.url} ${reply.status ?? messageOf(reply.error)} in ${Math.round(reply.durationMs)} ms`;
    printNote([oneLine(summary), ...details('>', request), ...details('<', reply)].join('\n'));
  };
}
