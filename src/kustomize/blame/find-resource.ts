// Finds an object of a build by the names that a user would give it, with no server to ask.
import { KeelsonError } from '../../core/errors.js';
import { qualifiedName } from '../../core/kind.js';
import { nearest } from '../../core/suggest.js';
import { descend } from '../../yaml/find-node.js';
import type { Resource } from '../resource/resource.js';
import { textOf } from '../resource/tree.js';

/** An object, its `{ kind, name, namespace }`, or its `TYPE/NAME` as kubectl takes it, such as `deploy/web`. */
export type BlameTarget =
  | string
  | { apiVersion?: string | undefined; kind: string; name: string; namespace?: string | undefined }
  | { apiVersion: string; kind: string; metadata: { name?: string | undefined; namespace?: string | undefined } };

/** The short names of the built-in kinds, as `kubectl api-resources` lists them. */
const SHORT_NAMES = new Map(
  `cm:ConfigMap crd:CustomResourceDefinition crds:CustomResourceDefinition cj:CronJob csr:CertificateSigningRequest
  deploy:Deployment ds:DaemonSet ep:Endpoints hpa:HorizontalPodAutoscaler ing:Ingress limits:LimitRange
  netpol:NetworkPolicy no:Node ns:Namespace pc:PriorityClass pdb:PodDisruptionBudget po:Pod pv:PersistentVolume
  pvc:PersistentVolumeClaim quota:ResourceQuota rc:ReplicationController rs:ReplicaSet sa:ServiceAccount
  sc:StorageClass sts:StatefulSet svc:Service vac:VolumeAttributesClass`
    .split(/\s+/)
    .map((pair) => pair.split(':') as [string, string]),
);

/**
 * Gives the resources that `target` names. If none has that name at the end of the build, those count that had it
 * earlier, so that `deploy/web` finds `prod-web`.
 */
export function resourcesNamed(resources: readonly Resource[], target: BlameTarget): Resource[] {
  const { type, apiVersion, name, namespace } = partsOf(target);
  const isOfType = typeTest(type.toLowerCase(), resources);
  const candidates = resources.filter(
    (each) =>
      isOfType(each) &&
      each.apiVersion === (apiVersion ?? each.apiVersion) &&
      (namespace === undefined || each.isClusterScoped || each.id.namespace === namespace),
  );
  const current = candidates.filter((each) => each.name === name);
  return current.length > 0 ? current : candidates.filter((each) => each.allNames.has(name));
}

export function noSuchObject(resources: readonly Resource[], target: BlameTarget): KeelsonError {
  const { type, name, namespace } = partsOf(target);
  const ofType = resources.filter(typeTest(type.toLowerCase(), resources));
  const pool = (ofType.length > 0 ? ofType : resources).map((each) => titleOf(each, namespace !== undefined));
  const wanted = `${ofType.length > 0 ? pool[0]!.split('/')[0] : type}/${name}`;
  const near = nearest(wanted, pool, 3);
  const hint = near.length === 0 ? '' : `; the nearest ${near.length === 1 ? 'is' : 'are'} ${near.join(', ')}`;
  return new KeelsonError(
    `the build has no ${type}/${name}${namespace === undefined ? '' : ` in ${namespace}`}${hint}`,
  );
}

export function titleOf({ apiVersion, kind, name, namespace }: Resource, withNamespace: boolean = false): string {
  const title = qualifiedName({ apiVersion, kind, metadata: { name } });
  return withNamespace && namespace !== '' ? `${title} in ${namespace}` : title;
}

function partsOf(target: BlameTarget): {
  type: string;
  name: string;
  apiVersion?: string | undefined;
  namespace?: string | undefined;
} {
  if (typeof target === 'string') {
    const [, type, name] = /^([^/]+)\/(.+)$/s.exec(target) ?? [];
    if (type === undefined)
      throw new KeelsonError(`name the object as TYPE/NAME, such as deploy/web, and not as ${JSON.stringify(target)}`);
    return { type, name: name! };
  }
  const { name, namespace } =
    (typeof target === 'object' && target !== null && 'metadata' in target ? target.metadata : target) ?? {};
  if (typeof target?.kind !== 'string' || typeof name !== 'string')
    throw new KeelsonError('blame needs an object, its { kind, name }, or its TYPE/NAME');
  return { type: target.kind, name, apiVersion: target.apiVersion, namespace };
}

/** `type` is a kind, a plural or a short name, in lower case, perhaps with a version and a group after a dot. */
function typeTest(type: string, resources: readonly Resource[]): (resource: Resource) => boolean {
  const [word = '', ...qualifiers] = type.split('.');
  const kinds = new Set([SHORT_NAMES.get(word)]);
  for (const { node } of resources.filter(({ kind }) => kind === 'CustomResourceDefinition')) {
    const at = (field: string): ReturnType<typeof descend>['nodes'][0] =>
      descend(node, ['spec', 'names', field]).nodes.at(-1)!;
    const short = at('shortNames');
    const aliases = [at('plural'), ...(short.type === 'sequence' ? short.items : [])].map(textOf);
    if (aliases.includes(word)) kinds.add(textOf(at('kind')));
  }
  const qualifier = qualifiers.join('.');
  return ({ kind, id: { group, version } }) => {
    const singular = kind.toLowerCase();
    const words = [singular, `${singular}s`, `${singular}es`, singular.replace(/y$/, 'ies')];
    const isInGroup = [group, `${version}.${group}`].some((each) => `${each}.`.startsWith(`${qualifier}.`));
    return (kinds.has(kind) || words.includes(word)) && (qualifier === '' || isInGroup);
  };
}
