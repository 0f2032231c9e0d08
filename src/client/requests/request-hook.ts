import { hasSecretBodies, MASK } from '../../core/redaction.js';
import { checkedHeaderName } from '../../transport/contract.js';

const SENSITIVE_HEADER = /auth|cookie|token|secret|key/;

type HeaderValues = Record<string, string | string[] | undefined>;

/** One attempt at a request, just before it is sent. Credentials and the bodies of Secrets are masked. */
export interface ObservedRequest {
  readonly method: string;
  readonly url: string;
  readonly headers: Readonly<HeaderValues>;
  readonly body: string | undefined;
  /** Adds a header, such as `traceparent`. */
  setHeader(name: string, value: string): void;
}

/** How an attempt ended: with a `status`, or else with an `error`. */
export interface ObservedReply {
  readonly status: number | undefined;
  readonly headers: Readonly<HeaderValues>;
  /** It is `undefined` for a stream, which is reported as soon as its headers arrive. */
  readonly body: string | undefined;
  readonly error: unknown;
  readonly durationMs: number;
}

/**
 * Called before each attempt at a request, retries included. If it returns a function, that is called with the outcome.
 *
 * @example
 * createClient({ onRequest: ({ method, url }) => ({ status }) => console.error(method, url, status) });
 */
export type RequestHook = (request: ObservedRequest) => ((reply: ObservedReply) => void) | void;

interface Sent {
  method: string;
  url: string;
  headers: HeaderValues;
  body: string | undefined;
}

interface Received {
  status: number;
  headers: HeaderValues;
  text: string | undefined;
}

/**
 * Runs one attempt and reports it to the hook, which may add to `sent.headers`. `mask` hides the credentials in a text.
 */
export async function observed<Reply extends Received>(
  hook: RequestHook,
  { sent, mask }: { sent: Sent; mask: (text: string) => string },
  attempt: () => Promise<Reply>,
): Promise<Reply> {
  const isSensitive = hasSecretBodies(sent.url);
  const shown = (body: string | undefined): string | undefined => body && (isSensitive ? MASK : mask(body));
  const onReply = hook({
    ...sent,
    headers: masked(sent.headers, isSensitive),
    body: shown(sent.body),
    setHeader: (name, value) => void (sent.headers[checkedHeaderName(name, value)] = value),
  });
  if (typeof onReply !== 'function') return attempt();
  const start = performance.now();
  const reply = await attempt().catch((error: unknown) => {
    onReply({ status: undefined, headers: {}, body: undefined, error, durationMs: performance.now() - start });
    throw error;
  });
  const headers = masked(reply.headers, isSensitive);
  onReply({
    status: reply.status,
    headers,
    body: shown(reply.text),
    error: undefined,
    durationMs: performance.now() - start,
  });
  return reply;
}

/** Masks the headers that carry credentials. `hidesWarnings` masks `Warning` too, which may quote a Secret's values. */
function masked(headers: HeaderValues, hidesWarnings: boolean): HeaderValues {
  const entries = Object.entries(headers).filter(([name]) => !name.startsWith(':'));
  const isHidden = (name: string): boolean => SENSITIVE_HEADER.test(name) || (hidesWarnings && name === 'warning');
  return Object.fromEntries(entries.map(([name, value]) => [name, isHidden(name) ? MASK : value]));
}
