import { KeelsonError } from '../core/errors.js';

/** Throws unless a path reaches the server as it is written, with no escapes and no steps such as `..`. */
export function checkPath(path: string): string {
  if (typeof path === 'string' && /^(?:\/\w[\w.-]*)+$/.test(path)) return path;
  throw new KeelsonError(`a webhook's path must be like /validate-sites, not ${JSON.stringify(path)}`);
}
