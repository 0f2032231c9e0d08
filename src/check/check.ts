// The API server's verdict on a set of objects, with no server.
import { groupKindOf } from '../core/kind.js';
import { checkInput, type ApplyInput } from '../core/manifest-input.js';
import type { KubeObjectInput, Manifests } from '../core/object.js';
import { checkOptions } from '../core/options.js';
import type { Warning } from '../core/source.js';
import { builtInSchemaNamed, builtInSchemaOf } from '../schema/built-in.js';
import { checkBuiltIn } from './built-in.js';
import type { Finding } from './finding.js';
import { minorVersionOf } from './kube-version.js';
import { Subject } from './subject.js';

/** The options of `check`. */
export interface CheckOptions {
  /** CRDs for the input's custom kinds, besides those in the input. Other objects among them are ignored. */
  schemas?: ApplyInput | undefined;
  /** The version of Kubernetes whose verdict is wanted, from `'1.29'` to `'1.34'`, which is the default. */
  kubeVersion?: string | undefined;
  /** The input as it was before. An object that is in both is judged as an update. */
  against?: ApplyInput | undefined;
}

/**
 * Judges each object as a strict create on a default cluster would. An empty result means that all were judged, and passed.
 *
 * @example
 * const findings = await check(await build('overlays/prod'), { kubeVersion: '1.32' });
 */
export async function check(input: ApplyInput, options: CheckOptions = {}): Promise<Finding[]> {
  checkOptions('check', options, ['schemas', 'kubeVersion', 'against']);
  const minorVersion = minorVersionOf(options.kubeVersion);
  const older = new Map(objectsOf(options.against).map((object) => [identityOf(object), object]));
  const subjects = checkInput(input, undefined, { takesGenerateName: true }).map(
    ({ object, source }) =>
      new Subject(object, source, minorVersion, object.metadata.name ? older.get(identityOf(object)) : undefined),
  );
  for (const subject of subjects) {
    const schema = builtInSchemaOf(subject.object);
    if (schema !== undefined) checkBuiltIn(subject, schema, builtInSchemaNamed);
    else subject.report('no-schema', [], 'no CRD defines this kind; give its CRD as a schema');
  }
  const { warnings = [] } = input as Partial<Manifests>;
  return [...warnings.map(findingOfWarning), ...subjects.flatMap(({ findings }) => findings)];
}

function objectsOf(input: ApplyInput = []): KubeObjectInput[] {
  return checkInput(input, undefined, { takesGenerateName: true }).map(({ object }) => object);
}

function identityOf(object: KubeObjectInput): string {
  return JSON.stringify([groupKindOf(object), object.metadata.namespace ?? '', object.metadata.name]);
}

function findingOfWarning({ message, ...source }: Warning): Finding {
  return { severity: 'warning', rule: 'build', message, path: '', source };
}
