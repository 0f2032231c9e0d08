// Chooses a proxy by the rules of Go's `http.ProxyFromEnvironment`, which kubectl follows.
import { ConfigError } from '../../core/errors.js';
import { addressOf } from './address.js';

export function parseProxy(text: string): URL | undefined {
  const url = URL.parse(text);
  return url?.hostname && /^(?:https?|socks5h?):$/.test(url.protocol) ? url : undefined;
}

/** The proxy that `HTTPS_PROXY` or `HTTP_PROXY` names. A server on loopback or in `NO_PROXY` gets none. */
export function proxyFromEnvironment(server: URL): URL | undefined {
  const variable = server.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const [text, exemptions = ''] = [variable, 'NO_PROXY'].map(
    (name) => process.env[name] || process.env[name.toLowerCase()],
  );
  const { host, port } = addressOf(server);
  if (!text || host === 'localhost') return undefined;
  const rules = ['127.0.0.0/8', '::1', ...exemptions.toLowerCase().split(',')];
  if (rules.some((rule) => isExempt(host, port, rule.trim()))) return undefined;
  const proxy = parseProxy(text.includes('://') ? text : `http://${text}`);
  if (proxy === undefined) throw new ConfigError(`${variable} must start with http://, https:// or socks5://`);
  return proxy;
}

/**
 * Whether an entry of `NO_PROXY` covers a host. An entry is `*`, a CIDR range, or a host with an optional port.
 * `example.com` covers that host and its subdomains, and `.example.com` only the subdomains.
 */
function isExempt(host: string, port: number, rule: string): boolean {
  if (rule === '*') return true;
  const { isIP } = process.getBuiltinModule('node:net');
  const [, range, bits] = /^(.*)\/(\d+)$/.exec(rule) ?? [];
  if (range !== undefined) return isInRange(host, range, Number(bits));
  const [, name = rule, rulePort = port] = /^\[(.*)\](?::(\d+))?$/.exec(rule) ?? /^([^:]*):(\d+)$/.exec(rule) ?? [];
  if (name === '' || Number(rulePort) !== port) return false;
  if (isIP(name) !== 0) return isInRange(host, name, isIP(name) === 4 ? 32 : 128);
  const suffix = name.replace(/^(?:\*?\.)?/, '.');
  return isIP(host) === 0 && (host === name || host.endsWith(suffix));
}

function isInRange(host: string, start: string, bits: number): boolean {
  const { BlockList, isIP } = process.getBuiltinModule('node:net');
  const version = isIP(start);
  if (version === 0 || isIP(host) !== version || bits > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const range = new BlockList();
  range.addSubnet(start, bits, family);
  return range.check(host, family);
}
