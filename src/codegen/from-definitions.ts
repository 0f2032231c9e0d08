import { ManifestError } from '../core/errors.js';
import { isJsonObject } from '../core/json/data.js';
import type { KubeObjectInput } from '../core/object.js';
import type { SourceLocation } from '../core/source.js';
import { isGroup, isVersion } from './names.js';
import type { KindSchema, Schema, Schemas } from './schema.js';

interface Validation {
  openAPIV3Schema?: Schema;
}

interface DefinitionSpec {
  group?: unknown;
  names?: { kind?: unknown };
  versions?: ({ name?: unknown; served?: boolean; schema?: Validation } | null)[];
  /** These three are from before apiextensions.k8s.io/v1. */
  version?: unknown;
  validation?: Validation;
  preserveUnknownFields?: boolean;
}

/** The served versions of the CustomResourceDefinitions among some objects. Of two for one kind, the last stands. */
export function schemasOfDefinitions(objects: readonly KubeObjectInput[], sources: readonly SourceLocation[]): Schemas {
  const kinds = objects.flatMap((object, index) => {
    const isDefinition =
      object.kind === 'CustomResourceDefinition' && object.apiVersion.startsWith('apiextensions.k8s.io/');
    return isDefinition ? kindsOf(object, sources[index]) : [];
  });
  return {
    kinds: [...new Map(kinds.map((each) => [`${each.apiVersion} ${each.kind}`, each])).values()],
    components: new Map(),
  };
}

function kindsOf(definition: KubeObjectInput, source: SourceLocation | undefined): KindSchema[] {
  const refuse = (problem: string): never => {
    throw new ManifestError(`the definition ${JSON.stringify(definition.metadata.name ?? '')}: ${problem}`, source);
  };
  const spec = (definition['spec'] ?? {}) as DefinitionSpec;
  const { group, validation, versions = [{ name: spec.version, served: true }] } = spec;
  const kind = spec.names?.kind;
  if (group === undefined) return refuse('it has no spec.group; if it is a patch, give its kustomization instead');
  if (!isGroup(group) || !group.includes('.')) return refuse('spec.group must be a domain name, such as shop.example');
  if (typeof kind !== 'string' || !/^[a-z][a-z\d-]{0,62}$/i.test(kind)) {
    return refuse('spec.names.kind must be letters, digits and dashes');
  }
  if (!Array.isArray(versions)) return refuse('spec.versions must be a list');
  const keepsUnknown = spec.preserveUnknownFields ?? definition.apiVersion.endsWith('/v1beta1');
  return versions.flatMap((version) => {
    if (!isVersion(version?.name)) return refuse('each of spec.versions needs a name, such as v1');
    const schema = (version.schema ?? validation)?.openAPIV3Schema;
    const dialect = keepsUnknown || !isJsonObject(schema) ? 'unpruned' : 'definition';
    return version.served === false
      ? []
      : { apiVersion: `${group}/${version.name}`, kind, schema: schema ?? {}, dialect };
  });
}
