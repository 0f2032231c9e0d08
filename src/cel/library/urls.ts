// Kubernetes' URL library, which has the view of Go's `net/url`. A browser's `URL` normalizes too much.
import { parseRequestUri } from '../../core/formats/request-uri.js';
import { addToGroup } from '../../core/json/data.js';
import { chargeCharacters } from '../context.js';
import { type Identified, listOf, mappingOf } from '../values/values.js';
import { define, orFail, type Overload } from './overload.js';

interface Url extends Identified {
  scheme: string;
  host: string;
  path: string;
  query: string;
}

const PARTS = /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/(?:[^/?#]*@)?([^/?#]*))?([^?#]*)(?:\?([^#]*))?/i;
const BAD_ESCAPE = /%(?![\da-f]{2})/i;
const PORT = /:(\d*)$/;

export const URLS: Overload[] = [
  define('isURL(string): bool', (text: string) => parseRequestUri(text) !== undefined),
  define('url(string): URL', (text: string) => orFail(parseUrl(text), 'an absolute URL or path')),
  define('.getScheme(URL): string', ({ scheme }: Url) => scheme),
  define('.getHost(URL): string', ({ host }: Url) => host),
  define('.getHostname(URL): string', ({ host }: Url) => host.replace(PORT, '').replace(/^\[(.*)\]$/s, '$1')),
  define('.getPort(URL): string', ({ host }: Url) => (chargeCharacters(host.length), PORT.exec(host)?.[1] ?? '')),
  define('.getEscapedPath(URL): string', ({ path }: Url) => escapedPath(path)),
  define('.getQuery(URL): map<string, list<string>>', ({ query }: Url) => {
    chargeCharacters(5 * query.length);
    // Go skips a parameter that it cannot read.
    const readable = query.split('&').filter((each) => !each.includes(';') && !BAD_ESCAPE.test(each));
    const groups = new Map<string, string[]>();
    for (const [name, value] of new URLSearchParams(`&${readable.join('&')}`)) addToGroup(groups, name, value);
    return mappingOf(new Map(Array.from(groups, ([name, values]) => [name, listOf(values)])));
  }),
];

function parseUrl(text: string): Url | undefined {
  if (parseRequestUri(text) === undefined || BAD_ESCAPE.test(/#.*/s.exec(text)?.[0] ?? '')) return undefined;
  const [, written = '', host = '', rest = '', query = ''] = PARTS.exec(text)!;
  const scheme = written.toLowerCase();
  const path = scheme === '' || rest.startsWith('/') ? rest : '';
  return { identity: scheme + text.slice(scheme.length), scheme, host: unescape(host), path, query };
}

/** Go keeps the path as it was written, unless that has a character which needs an escape. */
function escapedPath(path: string): string {
  if (/^[\w.~!$&'()*+,;=:@[\]%/-]*$/.test(path)) return path;
  const escape = (byte: number): string => `%${byte.toString(16).toUpperCase().padStart(2, '0')}`;
  return unescape(path).replace(/[^\w.~$&+,/:;=@-]+/g, (run) =>
    Array.from(new TextEncoder().encode(run), escape).join(''),
  );
}

function unescape(text: string): string {
  return text.replace(/(?:%[\da-f]{2})+/gi, (run) => new URLSearchParams(`text=${run}`).get('text')!);
}
