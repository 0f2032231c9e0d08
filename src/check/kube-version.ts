import { KeelsonError } from '../core/errors.js';

const [OLDEST, NEWEST] = [29, 34];

/** Reads `1.32`, `v1.32.4` or a server's `v1.32.4-eks-1` as 32. With no version, it is the newest that keelson knows. */
export function minorVersionOf(kubeVersion: string = `1.${NEWEST}`): number {
  const minor = Number(/^v?1\.(\d+)(?:$|[.+-])/.exec(kubeVersion)?.[1]);
  if (typeof kubeVersion === 'string' && OLDEST <= minor && minor <= NEWEST) return minor;
  throw new KeelsonError(`the version of Kubernetes must be a string from "1.${OLDEST}" to "1.${NEWEST}"`);
}

/** The version to judge by for a server's version, which keelson may not know. */
export function nearestKnownVersion(gitVersion: string): { kubeVersion: string; isKnown: boolean } {
  const minor = Number(/^v?1\.(\d+)/.exec(gitVersion)?.[1] ?? Infinity);
  const nearest = Math.min(Math.max(minor, OLDEST), NEWEST);
  return { kubeVersion: `1.${nearest}`, isKnown: nearest === minor };
}
