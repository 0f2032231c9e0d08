import { KeelsonError } from '../core/errors.js';
import { NEWEST_MINOR, OLDEST_MINOR } from './versions/generated/history.js';

/** Reads `1.32`, `v1.32.4` or a server's `v1.32.4-eks-1` as 32. With no version, it is the newest that keelson knows. */
export function minorVersionOf(kubeVersion: string = `1.${NEWEST_MINOR}`): number {
  const minor = Number(/^v?1\.(\d+)(?:$|[.+-])/.exec(kubeVersion)?.[1]);
  if (typeof kubeVersion === 'string' && OLDEST_MINOR <= minor && minor <= NEWEST_MINOR) return minor;
  throw new KeelsonError(`the version of Kubernetes must be a string from "1.${OLDEST_MINOR}" to "1.${NEWEST_MINOR}"`);
}

/** The version to judge by for a server's version, which keelson may not know. */
export function nearestKnownVersion(gitVersion: string): { kubeVersion: string; isKnown: boolean } {
  const minor = Number(/^v?1\.(\d+)/.exec(gitVersion)?.[1] ?? Infinity);
  const nearest = Math.min(Math.max(minor, OLDEST_MINOR), NEWEST_MINOR);
  return { kubeVersion: `1.${nearest}`, isKnown: nearest === minor };
}
