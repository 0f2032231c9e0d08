// Programs that wrap a client, or are generic in a kind, and which a change to an overload could break.
import {
  type Client,
  createClient,
  type DeepReadonly,
  type DefinedKind,
  type InputBase,
  type Kind,
  type KubeObject,
  type KubeObjectInput,
  type Named,
  type ObjectOptions,
  type ObjectRef,
  type PatchOptions,
  type ReadonlyFields,
} from 'keelson';
import { ownedBy } from 'keelson/controller';
import { Deployment, type DeploymentInput } from 'keelson/kinds/apps/v1';
import { ConfigMap, Secret } from 'keelson/kinds/core/v1';

import { exactly } from './exactly.mjs';

const kube = createClient();
declare const web: Deployment;
const metadata = { name: 'a' };

export class Logging implements Pick<Client, 'get' | 'find' | 'delete' | 'patch' | 'update'> {
  get(...args: Parameters<Client['get']>): Promise<never> {
    exactly<ObjectOptions | undefined>()(args[1]);
    exactly<string | undefined>()(args[0].metadata.name);
    return kube.get(...args) as Promise<never>;
  }

  find<Read = KubeObject>(kind: Kind<Read, unknown>, options: ObjectOptions & Named): Promise<Read | undefined>;
  find<Read = KubeObject>(object: ObjectRef<Read, unknown>, options?: ObjectOptions): Promise<Read | undefined>;
  find(target: Kind<unknown, unknown>, options?: ObjectOptions): Promise<unknown> {
    return kube.find(target as KubeObject, options);
  }

  delete: Client['delete'] = kube.delete.bind(kube);

  patch = ((...args: Parameters<Client['patch']>) => {
    exactly<string>()(args[1].name);
    return kube.patch(...args);
  }) as Client['patch'];

  update = ((...args: Parameters<Client['update']>) => kube.update(...args)) as Client['update'];
}

export const patchAny = <Read, Input>(object: ObjectRef<Read, Input>, options: PatchOptions<Input>): Promise<Read> =>
  kube.patch(object, options);

// `ownedBy` gives the type of its child.
declare const cached: DeepReadonly<Deployment>;
declare const either: ConfigMap | Secret;
exactly<Deployment>()(ownedBy(web, web));
exactly<DeepReadonly<Deployment>>()(ownedBy(web, cached));
exactly<ConfigMap | Secret>()(ownedBy(web, either));
exactly<DeploymentInput>()(ownedBy<DeploymentInput>(web, web));
exactly<ConfigMap>()(await kube.create(ownedBy(web, { ...ConfigMap, metadata, data: { a: 'b' } })));
exactly<number>()(ownedBy(web, { apiVersion: 't.example/v1', kind: 'Widget', metadata, size: 1 }).size);
await kube.serverSideApply(ownedBy(web, { ...Deployment, metadata, spec: { replicas: 1 } }), { fieldManager: 'm' });
export const owned = [ConfigMap({ metadata }), Secret({ metadata })].map((child) => ownedBy(web, child));
export const ownAny = <Child extends KubeObjectInput>(child: Child): Child => ownedBy(web, child);
export const ownBase = <Child extends InputBase>(child: Child): Child => ownedBy(web, child);
export const ownDeployment = <Child extends DeploymentInput>(child: Child): Child => ownedBy(web, child);
export const ownNew = <Read, Input extends InputBase, Fields>(
  kind: DefinedKind<Read, Input, Fields>,
  fields: ReadonlyFields<Fields>,
): Input => ownedBy(web, kind(fields));
