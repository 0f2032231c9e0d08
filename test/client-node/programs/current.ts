// An operator's day, as a user of 1.x or 2.x would write it. The same text compiles against the original's types.
import assert from 'node:assert';
import { readFileSync } from 'node:fs';

import * as k8s from 'keelson/client-node';

interface Gateway extends k8s.KubernetesObject {
  spec: { selector: Record<string, string> };
}

class PaddedDate extends Date {
  override toISOString(): string {
    return super.toISOString().replace('Z', '000Z');
  }
}

async function holdLeases(kc: k8s.KubeConfig, namespace: string): Promise<void> {
  const api = kc.makeApiClient(k8s.CoordinationV1Api);
  for (const acquireTime of [new Date(), new PaddedDate(), new k8s.V1MicroTime()]) {
    const body: k8s.V1Lease = { metadata: { generateName: 'leader-' }, spec: { holderIdentity: 'a', acquireTime } };
    const lease = await api.createNamespacedLease({ namespace, body });
    assert.equal(lease.spec?.acquireTime?.getTime(), acquireTime.getTime());
  }
}

async function relabelGateway(client: k8s.KubernetesObjectApi, namespace: string): Promise<void> {
  const header = { apiVersion: 'mesh.example/v1', kind: 'Gateway', metadata: { name: 'edge', namespace } };
  await client.create<Gateway>({ ...header, spec: { selector: { istio: 'ingress' } } });
  const [listed] = (await client.list<Gateway>(header.apiVersion, header.kind, namespace)).items;
  const read = await client.read<Gateway>(header);
  assert.ok(listed.metadata!.creationTimestamp!.getTime() > 0);
  assert.deepStrictEqual(listed.metadata?.creationTimestamp, read.metadata?.creationTimestamp);
  listed.spec.selector.istio = 'egress';
  assert.equal((await client.patch(listed)).spec.selector.istio, 'egress');
}

async function define(kc: k8s.KubeConfig, definition: k8s.V1CustomResourceDefinition): Promise<string> {
  await k8s.KubernetesObjectApi.makeApiClient(kc).create(definition);
  const api = kc.makeApiClient(k8s.ApiextensionsV1Api);
  const request: k8s.ApiextensionsV1ApiReadCustomResourceDefinitionRequest = { name: definition.metadata!.name! };
  const stored = await api.readCustomResourceDefinitionWithHttpInfo(request);
  assert.equal(stored.httpStatusCode, 200);
  await api.deleteCustomResourceDefinition(request);
  while (await api.readCustomResourceDefinition(request).catch(() => undefined));
  return JSON.stringify(stored.data.spec.versions);
}

async function followSettings(kc: k8s.KubeConfig, namespace: string): Promise<void> {
  const core: k8s.CoreV1Api = kc.makeApiClient(k8s.CoreV1Api);
  const list: k8s.ListPromise<k8s.V1ConfigMap> = () => core.listNamespacedConfigMap({ namespace });
  const informer = k8s.makeInformer(kc, `/api/v1/namespaces/${namespace}/configmaps`, list);
  const updated = new Promise<k8s.V1ConfigMap>((resolve) => informer.on(k8s.UPDATE, resolve));
  informer.on('error', (error) => assert.fail(error));
  await informer.start();

  const body = new k8s.V1ConfigMap();
  body.metadata = { name: 'settings' };
  await core.createNamespacedConfigMap({ namespace, body });
  const asMerge = k8s.setHeaderOptions('Content-Type', k8s.PatchStrategy.MergePatch);
  await core.patchNamespacedConfigMap({ namespace, name: 'settings', body: { data: { a: 'b' } } }, asMerge);
  assert.equal((await updated).data?.a, 'b');
  assert.ok(informer.get('settings', namespace)!.metadata!.creationTimestamp!.getTime() > 0);
  await informer.stop();

  try {
    await core.createNamespacedConfigMap({ namespace, body });
    assert.fail('it exists');
  } catch (error) {
    assert.ok(error instanceof k8s.ApiException && error.code === 409);
    assert.equal(JSON.parse(error.body).reason, 'AlreadyExists');
  }
}

/** Gives the versions of a definition as they were stored, for each way to read its file. */
export async function main(file: string, parse: (text: string) => k8s.V1CustomResourceDefinition): Promise<string[]> {
  const kc = new k8s.KubeConfig();
  kc.loadFromDefault();
  const namespace = kc.getContextObject(kc.getCurrentContext())?.namespace ?? 'default';
  await holdLeases(kc, namespace);
  await relabelGateway(k8s.KubernetesObjectApi.makeApiClient(kc), namespace);
  await followSettings(kc, namespace);
  const text = readFileSync(file, 'utf8');
  return [await define(kc, parse(text)), await define(kc, k8s.loadYaml<k8s.V1CustomResourceDefinition>(text))];
}
