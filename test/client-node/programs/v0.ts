// The same day, as a user of 0.22 would write it. The same text compiles against the original's types.
import assert from 'node:assert';
import { readFileSync } from 'node:fs';

import {
  ApiextensionsV1Api,
  CoordinationV1Api,
  CoreV1Api,
  HttpError,
  KubeConfig,
  type KubernetesObject,
  KubernetesObjectApi,
  loadYaml,
  makeInformer,
  PatchUtils,
  type V1ConfigMap,
  type V1CustomResourceDefinition,
} from 'keelson/client-node/v0';

type Gateway = KubernetesObject & { spec: { selector: Record<string, string> } };

class MicroDate extends Date {
  override toISOString(): string {
    return `${super.toISOString().slice(0, -1)}000Z`;
  }
}

class Operator {
  private readonly core: CoreV1Api;
  private readonly objects: KubernetesObjectApi;

  constructor(
    private readonly kc: KubeConfig,
    private readonly namespace: string,
  ) {
    this.core = kc.makeApiClient(CoreV1Api);
    this.objects = KubernetesObjectApi.makeApiClient(kc);
  }

  async lead(acquireTime: Date): Promise<void> {
    const lease = { metadata: { generateName: 'leader-' }, spec: { acquireTime } };
    const { response, body } = await this.kc
      .makeApiClient(CoordinationV1Api)
      .createNamespacedLease(this.namespace, lease);
    assert.deepEqual([response.statusCode, body.spec?.acquireTime?.getTime()], [201, acquireTime.getTime()]);
  }

  async relabel(): Promise<void> {
    const gateway = {
      apiVersion: 'mesh.example/v1',
      kind: 'Gateway',
      metadata: { name: 'edge' },
      spec: { selector: {} },
    };
    await this.objects.create(gateway);
    const { body: list } = await this.objects.list<Gateway>('mesh.example/v1', 'Gateway', this.namespace);
    const { body: one } = await this.objects.read<Gateway>(gateway);
    assert.equal(list.items[0].metadata?.creationTimestamp?.getTime(), one.metadata!.creationTimestamp!.getTime());
    const patched = await this.objects.patch({ ...list.items[0], spec: { selector: { istio: 'egress' } } });
    assert.equal(patched.body.spec.selector.istio, 'egress');
  }

  async install(definition: V1CustomResourceDefinition): Promise<string> {
    const name = (await this.objects.create(definition)).body.metadata!.name!;
    const definitions = this.kc.makeApiClient(ApiextensionsV1Api);
    const { body } = await definitions.readCustomResourceDefinition(name);
    await this.objects.delete(definition);
    for (;;) {
      const error: unknown = await definitions.readCustomResourceDefinition(name).catch((thrown) => thrown);
      if (error instanceof HttpError && error.body.reason === 'NotFound') return JSON.stringify(body.spec.versions);
    }
  }

  async configure(): Promise<void> {
    const { core, namespace } = this;
    await core.createNamespacedConfigMap(namespace, { metadata: { name: 'settings' } });
    const path = `/api/v1/namespaces/${namespace}/configmaps`;
    const informer = makeInformer<V1ConfigMap>(this.kc, path, () => core.listNamespacedConfigMap(namespace));
    const updated = new Promise<V1ConfigMap>((resolve) => informer.on('update', resolve));
    await informer.start();
    const patch = [{ op: 'add', path: '/data', value: { a: 'b' } }];
    const options = { headers: { 'Content-type': PatchUtils.PATCH_FORMAT_JSON_PATCH } };
    await core.patchNamespacedConfigMap(
      'settings',
      namespace,
      patch,
      undefined,
      undefined,
      undefined,
      undefined,
      undefined,
      options,
    );
    assert.deepEqual({ ...(await updated).data }, { a: 'b' });
    await informer.stop();
  }
}

/** Gives the versions of a definition as they were stored, for each way to read its file. */
export async function main(file: string, parse: (text: string) => V1CustomResourceDefinition): Promise<string[]> {
  const kc = new KubeConfig();
  kc.loadFromDefault();
  const operator = new Operator(kc, kc.getContextObject(kc.currentContext)!.namespace!);
  await operator.lead(new Date());
  await operator.lead(new MicroDate());
  await operator.relabel();
  await operator.configure();
  const text = readFileSync(file, 'utf8');
  return [await operator.install(parse(text)), await operator.install(loadYaml(text))];
}
