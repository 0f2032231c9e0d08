// Which proxy to use, by the rules of Go's net/http, which kubectl follows.
import { ConfigError } from '../../core/errors.js';
import { addressOf } from './address.js';

export function parseProxy(text: string): URL | undefined {
  const url = URL.parse(text);
  return url?.hostname && /^(?:https?|socks5h?):$/.test(url.protocol) ? url : undefined;
}

/** The proxy that `HTTPS_PROXY` or `HTTP_PROXY` names for a server, unless that is on loopback or in `NO_PROXY`. */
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

/** A rule is `*`, a range, or a host with or without a port. A name covers those below it; with a dot first, only those. */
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
