import { createClient, type KubeObject } from 'keelson';
import { apply } from 'keelson/apply';
import { check } from 'keelson/check';
import { build } from 'keelson/kustomize';
import { mergeRulesOf } from 'keelson/patch';
import { startControlPlane } from 'keelson/testing';
import { stringifyAll } from 'keelson/yaml';

export async function deploy(): Promise<KubeObject[]> {
  const kube = createClient({ kubeconfig: (await startControlPlane()).kubeconfig });
  const manifests = await build({ resources: ['base'], namespace: 'pr-7' });
  stringifyAll(manifests.objects);
  await check(manifests, { kubeVersion: '1.32' });
  mergeRulesOf((await kube.openApi('v1')) ?? {}, manifests.objects[0]);
  // @ts-expect-error: a misspelt field
  await build({ resource: ['base'] });
  return (await apply(kube, manifests)).map(({ object }) => object);
}
