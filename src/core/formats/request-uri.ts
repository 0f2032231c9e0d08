/** The host of an absolute URI or path, as Go's `url.ParseRequestURI` reads it, or `undefined` if Go refuses the text. */
export function parseRequestUri(text: string): { host: string } | undefined {
  if (/[^ -~\x80-\uffff]/.test(text)) return undefined;
  const [, scheme, rest = ''] = /^([a-z][a-z\d+.-]*:)?([^?]*)/i.exec(text)!;
  if (!rest.startsWith('/')) return scheme !== undefined || text === '*' ? { host: '' } : undefined;
  if (/%(?![\da-f]{2})/i.test(rest)) return undefined;
  const authority = (scheme !== undefined && /^\/\/([^/]*)/.exec(rest)?.[1]) || '';
  const host = authority.slice(authority.lastIndexOf('@') + 1);
  const user = authority.slice(0, authority.length - host.length);
  const port = host.startsWith('[') ? host.slice(host.lastIndexOf(']') + 1) : (/:[^:]*$/.exec(host)?.[0] ?? '');
  const isValid =
    !/[^\w.:~!$&'()*+,;=%@-]/.test(user) && !/[ #\\^`{|}]|%(?!25)[0-7]/.test(host) && /^(?::\d*)?$/.test(port);
  return isValid ? { host } : undefined;
}
