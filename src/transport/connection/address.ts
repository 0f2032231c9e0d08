const DEFAULT_PORTS: Record<string, number> = { 'http:': 80, 'https:': 443 };
const SOCKS_PORT = 1080;

/** The host and port of a server's or proxy's URL, as `net.connect` takes them: an IPv6 address has no brackets. */
export function addressOf(url: URL): { host: string; port: number } {
  return {
    host: url.hostname.replace(/^\[|\]$/g, ''),
    port: Number(url.port || (DEFAULT_PORTS[url.protocol] ?? SOCKS_PORT)),
  };
}
