import { KeelsonError } from '../core/errors.js';
import { checkOptions } from '../core/options.js';

const ACCESS = ['kubeconfig', 'context', 'inCluster', 'server', 'token', 'ca', 'overrides', 'onPluginOutput'];
const CALL = ['signal', 'timeoutMs'];
const OBJECT = [...CALL, 'name', 'namespace', 'subresource'];
const WRITE = [...OBJECT, 'dryRun', 'fieldManager', 'fieldValidation'];
const DELETE = [...CALL, 'namespace', 'propagationPolicy', 'gracePeriodSeconds', 'dryRun'];
const SELECT = [...CALL, 'namespace', 'allNamespaces', 'labelSelector', 'fieldSelector'];

const OPTION_NAMES = {
  createClient: [...ACCESS, 'namespace', 'timeoutMs', 'onWarning', 'onRequest'],
  with: ['namespace', 'as'],
  request: [...CALL, 'method', 'path', 'query', 'body', 'text', 'headers', 'contentType', 'accept'],
  get: OBJECT,
  list: [...SELECT, 'pageSize', 'metadataOnly'],
  watch: SELECT,
  create: WRITE,
  replace: WRITE,
  patch: [...WRITE, 'merge', 'strategic', 'json'],
  update: [...WRITE, 'change'],
  serverSideApply: [...WRITE, 'force'],
  delete: [...DELETE, 'name'],
  deleteCollection: [...DELETE, 'labelSelector', 'fieldSelector'],
};

export function checkOptionsOf(call: keyof typeof OPTION_NAMES, options: unknown): void {
  checkOptions(call, options, OPTION_NAMES[call]);
  const { timeoutMs, labelSelector } = options as Record<string, unknown>;
  if (timeoutMs !== undefined && !(typeof timeoutMs === 'number' && timeoutMs > 0)) {
    throw new KeelsonError('timeoutMs must be a number above 0, or Infinity for no limit');
  }
  if (labelSelector === null) throw new KeelsonError('labelSelector must be a string or an object');
}
