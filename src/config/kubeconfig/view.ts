// `kubectl config view`.
import { ConfigError } from '../../core/errors.js';
import { compareBytewise, isJsonObject, type Json, type JsonObject } from '../../core/json/data.js';
import { parseJson } from '../../core/json/parse-json.js';
import { stringifyGoJson } from '../../core/json/stringify-json.js';
import { checkOptions } from '../../core/options.js';
import { KUBECONFIG_DATA_MASK, KUBECONFIG_MASK } from '../../core/redaction.js';
import type { KubeconfigOptions } from '../options.js';
import type { Entry } from './entry.js';
import { type Kubeconfig, loadKubeconfig, lookUp, type Section } from './load.js';

/** What `viewKubeconfig` takes. */
export interface ViewKubeconfigOptions extends KubeconfigOptions {
  /** Keeps only one context, with its cluster and its user. */
  minify?: boolean | undefined;
  /** The context that `minify` keeps. By default the current one. */
  context?: string | undefined;
  /** Shows credentials and certificates, which are otherwise masked. */
  raw?: boolean | undefined;
  /** Puts the content of certificate and key files in place of their paths. It implies `raw`. */
  flatten?: boolean | undefined;
}

/** The fields that kubectl prints, in its order. An empty field is left out, unless it is marked here with `!`. */
const FIELDS: Record<Section, string> = {
  cluster:
    'server! tls-server-name insecure-skip-tls-verify certificate-authority certificate-authority-data proxy-url disable-compression extensions',
  user: 'client-certificate client-certificate-data client-key client-key-data token tokenFile as as-uid as-groups as-user-extra username password auth-provider exec extensions',
  context: 'cluster! user! namespace extensions',
};
const FILE_FIELDS = ['certificate-authority', 'client-certificate', 'client-key'];
const NAMES_A_SECRET = /(?:token|password|secret|(?:access|api|private)[-_]?key)$/i;

/**
 * The merged kubeconfig, as `kubectl config view` prints it. It connects to nothing, and runs no plugin.
 *
 * @example
 * const portable = viewKubeconfig({ minify: true, flatten: true });
 */
export function viewKubeconfig(options: ViewKubeconfigOptions = {}): JsonObject {
  checkOptions('viewKubeconfig', options, ['kubeconfig', 'minify', 'context', 'raw', 'flatten']);
  const all = loadKubeconfig(options);
  const config = options.minify === true ? minified(all, options.context ?? all.currentContext) : all;
  const listOf = (section: Section): Json => {
    const entries = [...config[section]].sort(([a], [b]) => compareBytewise(a, b));
    const shown = entries.map(([name, entry]) => {
      const fields = fieldsOf(options.flatten === true ? flattened(entry) : entry, FIELDS[section]);
      return { name, [section]: options.raw === true || options.flatten === true ? fields : masked(fields) };
    });
    return shown.length === 0 ? null : shown;
  };
  const first = (field: string): JsonObject => {
    const value = config.documents.map((top) => top.data(field)).find(isFilled);
    return value === undefined ? {} : { [field]: withSortedKeys(value) };
  };
  return {
    kind: 'Config',
    apiVersion: 'v1',
    ...first('preferences'),
    clusters: listOf('cluster'),
    users: listOf('user'),
    contexts: listOf('context'),
    'current-context': config.currentContext ?? '',
    ...first('extensions'),
  };
}

function minified(config: Kubeconfig, name: string | undefined): Kubeconfig {
  if (name === undefined) throw new ConfigError(`${config.title}: no current-context is set, and no context was named`);
  const only = (section: Section, key: string | undefined): Map<string, Entry> =>
    new Map(key === undefined ? [] : [[key, lookUp(config, section, key)]]);
  const context = lookUp(config, 'context', name);
  const [cluster, user] = [only('cluster', context.text('cluster')), only('user', context.text('user'))];
  return { ...config, currentContext: name, context: only('context', name), cluster, user };
}

function flattened(entry: Entry): Entry {
  return FILE_FIELDS.filter((field) => entry.has(field)).reduce(
    (each, field) => each.with({ [field]: null, [`${field}-data`]: each.bytes(field)!.toString('base64') }),
    entry,
  );
}

function fieldsOf(entry: Entry, names: string): JsonObject {
  const fields: JsonObject = {};
  for (const name of names.split(' ')) {
    const field = name.replace('!', '');
    const value = entry.data(field);
    if (!isFilled(value) && name === field) continue;
    if (field === 'exec') fields[field] = pluginOf(entry.inner(field));
    else if (field !== 'auth-provider') fields[field] = withSortedKeys(value ?? '');
    else fields[field] = { name: '', config: null, ...fieldsOf(entry.inner(field), 'name config') };
  }
  return fields;
}

function pluginOf(exec: Entry): JsonObject {
  const isOld = /\/v1(?:alpha|beta)1$/.test(exec.text('apiVersion') ?? '');
  const interactiveMode = exec.text('interactiveMode') ?? (isOld ? 'IfAvailable' : undefined);
  return {
    ...fieldsOf(exec, 'command!'),
    args: exec.data('args') ?? null,
    env: exec.has('env') ? exec.inners('env').map((variable) => fieldsOf(variable, 'name! value!')) : null,
    ...fieldsOf(exec, 'apiVersion installHint'),
    provideClusterInfo: exec.flag('provideClusterInfo'),
    ...(interactiveMode && { interactiveMode }),
  };
}

/**
 * Masks credentials. kubectl masks only `token`, `password` and the `-data` fields. keelson also masks secrets in an
 * auth-provider's config, in a plugin's arguments and environment, and in URLs.
 */
function masked(value: Json, key: string = ''): Json {
  if (Array.isArray(value)) {
    const flagBefore = (index: number): string => /^--[\w-]+$/.exec(stringIn(value[index - 1]))?.[0] ?? '';
    return value.map((item, index) => masked(item, /^--[a-z-]+(?:=|$)/.test(stringIn(item)) ? '' : flagBefore(index)));
  }
  if (isJsonObject(value)) {
    const keyOf = (field: string): string => (field === 'value' ? stringIn(value['name']) : field);
    return Object.fromEntries(Object.entries(value).map(([field, inner]) => [field, masked(inner, keyOf(field))]));
  }
  if (typeof value !== 'string') return value;
  if (key.endsWith('-data')) return KUBECONFIG_DATA_MASK;
  if (NAMES_A_SECRET.test(key)) return KUBECONFIG_MASK;
  const [, flag = ''] = /^(--[\w-]+)=/.exec(value) ?? [];
  return NAMES_A_SECRET.test(flag)
    ? `${flag}=${KUBECONFIG_MASK}`
    : value.replace(/^(\w+:\/\/[^/:]*:)[^/]*@/, `$1${KUBECONFIG_MASK}@`);
}

function stringIn(value: Json | undefined): string {
  return typeof value === 'string' ? value : '';
}

function isFilled(value: Json | undefined): value is NonNullable<Json> {
  return typeof value === 'object' ? Object.keys(value ?? {}).length > 0 : value !== undefined && value !== false;
}

/** Sorts keys as Go does for a map. In a list of extensions, each item's `name` stays first, as kubectl prints it. */
function withSortedKeys(value: Json): Json {
  const sorted = parseJson(stringifyGoJson(value));
  if (!Array.isArray(sorted)) return sorted;
  return sorted.map((item) => (isJsonObject(item) ? { name: '', ...item } : item));
}
