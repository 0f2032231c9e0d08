import { ManifestError } from '../core/errors.js';
import { isJsonObject } from '../core/json/data.js';
import type { KubeObjectInput } from '../core/object.js';
import type { SourceLocation } from '../core/source.js';
import { canBeCrdGroup, crdSpecOf, type CrdVersion, isCrd } from '../schema/crd.js';
import type { KindSchema, Schemas } from './kind-schema.js';
import { isGroup, isVersion } from './names.js';

/** The served versions of the CRDs among some objects. If two CRDs define the same kind and version, the later wins. */
export function schemasOfCrds(objects: readonly KubeObjectInput[], sources: readonly SourceLocation[]): Schemas {
  const kinds = objects.flatMap((object, index) => (isCrd(object) ? kindsOf(object, sources[index]) : []));
  return {
    kinds: [...new Map(kinds.map((each) => [`${each.apiVersion} ${each.kind}`, each])).values()],
    components: new Map(),
  };
}

function kindsOf(crd: KubeObjectInput, source: SourceLocation | undefined): KindSchema[] {
  const refuse = (problem: string): never => {
    throw new ManifestError(`the definition ${JSON.stringify(crd.metadata.name ?? '')}: ${problem}`, source);
  };
  const spec = crdSpecOf(crd);
  const { group, validation, versions = [{ name: spec.version } as CrdVersion] } = spec;
  const kind = spec.names?.kind;
  if (group === undefined) return refuse('it has no spec.group; if it is a patch, give its kustomization instead');
  if (!isGroup(group) || !canBeCrdGroup(group)) return refuse('spec.group must be a domain name, such as shop.example');
  if (typeof kind !== 'string' || !/^[a-z][a-z\d-]{0,62}$/i.test(kind)) {
    return refuse('spec.names.kind must be letters, digits and dashes');
  }
  if (!Array.isArray(versions)) return refuse('spec.versions must be a list');
  const keepsUnknown = spec.preserveUnknownFields ?? crd.apiVersion.endsWith('/v1beta1');
  return versions.flatMap((version) => {
    if (!isVersion(version?.name)) return refuse('each of spec.versions needs a name, such as v1');
    const schema = (version.schema ?? validation)?.openAPIV3Schema;
    const dialect = keepsUnknown || !isJsonObject(schema) ? 'unpruned' : 'crd';
    return version.served === false
      ? []
      : { apiVersion: `${group}/${version.name}`, kind, schema: schema ?? {}, dialect };
  });
}
