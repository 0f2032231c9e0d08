import { KeelsonError } from '../core/errors.js';
import type { Manifests } from '../core/object.js';
import { readManifests } from '../manifests/read-manifests.js';
import { printWarning } from './print.js';

export interface InputFlags {
  filename?: string[];
  recursive?: boolean;
  kustomize?: string;
  bugCompatible?: boolean;
  selector?: string;
}

export function hasInput({ filename, kustomize }: InputFlags): boolean {
  return filename !== undefined || kustomize !== undefined;
}

/** Reads what `-f` or `-k` names, and prints its warnings. */
export async function readInput(verb: string, flags: InputFlags): Promise<Manifests> {
  const { filename = [], kustomize, bugCompatible, recursive } = flags;
  if (!hasInput(flags)) throw new KeelsonError(`${verb} needs -f with a file or folder, or -k with a kustomization`);
  if (kustomize !== undefined && recursive === true) throw new KeelsonError('-k cannot be combined with -R');
  const manifests = await (kustomize === undefined
    ? readManifests(filename, { recursive })
    : built(kustomize, bugCompatible));
  for (const { message } of manifests.warnings) printWarning(message);
  return manifests;
}

async function built(folder: string, bugCompatible: boolean | undefined): Promise<Manifests> {
  const [{ buildTidily }, { buildOn }] = await Promise.all([
    import('./build-tidily.js'),
    import('../kustomize/build.js'),
  ]);
  return buildTidily((host, signal) => buildOn(host, folder, { bugCompatible, signal }));
}
