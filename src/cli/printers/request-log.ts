// Formats requests and replies for `-v`, at the levels that kubectl has.
import type { ObservedReply, ObservedRequest } from '../../client/requests/request-hook.js';
import { messageOf, oneLine } from '../../core/errors.js';
import { shortened } from '../../core/text.js';

/** How many characters of a body levels 8, 9 and 10 show. */
const BODY_LENGTHS = [1024, 10_240, Infinity];

/** Level 6 has one line for the request. Level 7 adds the headers, and level 8 the bodies. */
export function formatExchange(level: number, request: ObservedRequest, reply: ObservedReply): string {
  const longest = level < 8 ? 0 : BODY_LENGTHS[Math.min(level, 10) - 8]!;
  const details = (arrow: string, { headers, body = '' }: Pick<ObservedRequest, 'headers' | 'body'>): string[] =>
    [
      ...(level < 7 ? [] : Object.entries(headers).map(([name, value]) => `${name}: ${String(value)}`)),
      ...(longest === 0 || body === '' ? [] : [shortened(body, longest)]),
    ].map((line) => `  ${arrow} ${oneLine(line)}`);
  const summary = `${request.method} ${request.url} ${reply.status ?? messageOf(reply.error)} in ${Math.round(reply.durationMs)} ms`;
  return [oneLine(summary), ...details('>', request), ...details('<', reply)].join('\n');
}
