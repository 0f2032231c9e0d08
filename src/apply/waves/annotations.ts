// Reads the annotations by which Argo CD and cli-utils (kpt, Config Sync) order a deploy.
import { ManifestError } from '../../core/errors.js';
import { getOwn } from '../../core/json/data.js';
import { formatGroupKind, groupKindOf, qualifiedName } from '../../core/kind.js';
import type { Given } from '../../core/manifest-input.js';
import type { KubeObjectInput } from '../../core/object.js';
import { locateField } from '../../core/source.js';

export const SYNC_WAVE: string = 'argocd.argoproj.io/sync-wave';
export const DEPENDS_ON: string = 'config.kubernetes.io/depends-on';

const HOOK = 'argocd.argoproj.io/hook';

const REFERENCE = /^([^/]*)\/(?:namespaces\/([^/]+)\/)?([^/]+)\/([^/]+)$/;

/** An object as `depends-on` names it. `text` is the same for every reference to one object. */
export interface Reference {
  text: string;
  groupKind: string;
  namespace: string | undefined;
  name: string;
}

/** An object with no annotation is in wave 0. */
export function waveOf(given: Given): number {
  const text = annotationOf(given, SYNC_WAVE) ?? '0';
  if (/^[+-]?\d{1,15}$/.test(text.trim())) return Number(text);
  throw annotationError(given, SYNC_WAVE, `its sync wave must be a whole number, and is ${JSON.stringify(text)}`);
}

/** Argo CD runs a hook in a phase of its own, such as `PreSync`, and keelson applies it as any other object. */
export function isUnorderedHook(given: Given): boolean {
  return annotationOf(given, HOOK) !== undefined && annotationOf(given, SYNC_WAVE) === undefined;
}

export function dependenciesOf(given: Given): Reference[] {
  const entries = (annotationOf(given, DEPENDS_ON) ?? '').split(',').map((entry) => entry.trim());
  return entries.filter(Boolean).map((text) => {
    const [, group, namespace, kind, name] = REFERENCE.exec(text) ?? [];
    if (name !== undefined)
      return { text, groupKind: formatGroupKind({ group: group!, kind: kind! }), namespace, name };
    const forms = 'GROUP/namespaces/NAMESPACE/KIND/NAME or GROUP/KIND/NAME, where the core group is empty';
    throw annotationError(given, DEPENDS_ON, `it depends on ${JSON.stringify(text)}, which is not ${forms}`);
  });
}

/** The text by which `depends-on` names an object. */
export function referenceTo(object: KubeObjectInput): string {
  const { name, namespace } = object.metadata;
  const group = groupKindOf(object).slice(object.kind.length + 1);
  return `${group}/${namespace === undefined ? '' : `namespaces/${namespace}/`}${object.kind}/${name}`;
}

/** An error at the line of one of an object's annotations. */
export function annotationError({ object, source }: Given, annotation: string, problem: string): ManifestError {
  const place = source && locateField(source, ['metadata', 'annotations', annotation]);
  return new ManifestError(`${qualifiedName(object)}: ${problem}`, place);
}

function annotationOf(given: Given, annotation: string): string | undefined {
  const value: unknown = getOwn(given.object.metadata.annotations ?? undefined, annotation);
  if (typeof value === 'string' || value === undefined || value === null) return value ?? undefined;
  throw annotationError(given, annotation, `its annotation ${annotation} must be a string; put it in quotes`);
}
