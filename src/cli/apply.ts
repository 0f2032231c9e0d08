import { apply } from '../apply/apply.js';
import { describeFailure, isApplyError } from '../apply/outcome.js';
import type { Client } from '../client/client.js';
import { isUnknownKindError, KeelsonError, ManifestError } from '../core/errors.js';
import { qualifiedName } from '../core/kind.js';
import type { Manifests } from '../core/object.js';
import { readManifests } from '../manifests/read-manifests.js';
import { type ConnectionFlags, withClient } from './connect.js';
import { print, printError, printWarning } from './print.js';

export interface ApplyFlags extends ConnectionFlags {
  filename?: string[];
  kustomize?: string;
  bugCompatible?: boolean;
  recursive?: boolean;
}

export async function runApply(flags: ApplyFlags): Promise<void> {
  const manifests = await readInput(flags);
  for (const { message } of manifests.warnings) printWarning(message);
  if (manifests.objects.length === 0) throw new KeelsonError('no objects passed to apply');

  await withClient(flags, async (kube) => {
    if (flags.namespace) await refuseOtherNamespaces(kube, manifests);
    try {
      await apply(kube, manifests, {
        onOutcome: ({ action, object }) => print(`${qualifiedName(object)} ${action}\n`),
      });
    } catch (error) {
      if (!isApplyError(error)) throw error;
      for (const failure of error.failures) printError(describeFailure(failure));
    }
  });
}

async function readInput({ filename, kustomize, bugCompatible, recursive }: ApplyFlags): Promise<Manifests> {
  if (kustomize !== undefined) return (await import('../manifests/build.js')).build(kustomize, { bugCompatible });
  if (filename === undefined)
    throw new KeelsonError('apply needs -f with a file or folder, or -k with a kustomization');
  return readManifests(filename, { recursive });
}

/** Whoever names a namespace on the command line does not expect a file to reach into another. */
async function refuseOtherNamespaces(kube: Client, { objects, sources }: Manifests): Promise<void> {
  for (const [index, object] of objects.entries()) {
    const { namespace } = object.metadata;
    if (!namespace || namespace === kube.namespace) continue;
    const isNamespaced = await kube.resolve(object).then(
      (resource) => resource.namespaced,
      (error: unknown) => isUnknownKindError(error) || Promise.reject(error as Error),
    );
    if (isNamespaced) {
      throw new ManifestError(
        `${qualifiedName(object)} is in the namespace "${namespace}", but --namespace is "${kube.namespace}"`,
        sources[index],
      );
    }
  }
}
