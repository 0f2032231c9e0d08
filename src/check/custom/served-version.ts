// The version of a CRD that an object names.
import { splitApiVersion } from '../../core/kind.js';
import { didYouMean } from '../../core/suggest.js';
import type { CrdSpec, CrdVersion } from '../../schema/crd.js';
import type { OpenApiSchema } from '../../schema/open-api.js';
import type { Subject } from '../subject.js';

/** Reports a version that is deprecated, and one that is not served, for which it gives `undefined`. */
export function servedVersionOf(subject: Subject, spec: CrdSpec): CrdVersion | undefined {
  const { version: name } = splitApiVersion(subject.object.apiVersion);
  const version = versionNamed(spec, name);
  const served = spec.versions!.filter((each) => each!.served);
  if (!version?.served) {
    const names = served.map((each) => each!.name!);
    const advice = names.length === 0 ? 'it serves none' : `it serves ${names.join(', ')}${didYouMean(name, names)}`;
    subject.report('removed-api', ['apiVersion'], `the kind's CRD does not serve the version ${name}; ${advice}`);
    return undefined;
  }
  if (version.deprecated) {
    const current = served.filter((each) => !each!.deprecated).map((each) => each!.name);
    const advice = version.deprecationWarning ?? (current.length > 0 ? `use ${current.join(' or ')}` : undefined);
    subject.report('deprecated-api', ['apiVersion'], `the version ${name} is deprecated${advice ? `: ${advice}` : ''}`);
  }
  return version;
}

export function versionNamed({ versions }: CrdSpec, name: string | undefined): CrdVersion | undefined {
  return versions!.find((version) => version!.name === name) ?? undefined;
}

export function schemaOf(version: CrdVersion): OpenApiSchema {
  return version.schema!.openAPIV3Schema!;
}
