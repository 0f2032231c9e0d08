// The annotations of a Pod or a template whose values the server validates.
import { isJsonObject, type Json } from '../../../core/json/data.js';
import { Field } from '../../field.js';
import { satisfies } from '../../rules/combinators.js';
import { Subject } from '../../subject.js';
import { tolerations } from './scheduling.js';
import { checkProfileAnnotations } from './security/profile-annotations.js';

export const MIRROR_POD = 'kubernetes.io/config.mirror';

const deletionCost = satisfies(
  ({ text }) => /^(?:0|-\d+|[1-9]\d*)$/.test(text) && -(2 ** 31) <= Number(text) && Number(text) < 2 ** 31,
  'is not a 32-bit integer, with no plus sign or leading zero',
);

/** Takes a Pod or a template. */
export function checkPodAnnotations(pod: Field): void {
  const annotations = pod.at('metadata', 'annotations');
  const mirror = annotations.at(MIRROR_POD);
  if (mirror.isSet && pod.at('spec', 'nodeName').isEmpty) mirror.refuse("needs a nodeName in the Pod's spec");
  deletionCost(annotations.at('controller.kubernetes.io/pod-deletion-cost'));
  checkTolerationsAnnotation(annotations.at('scheduler.alpha.kubernetes.io/tolerations'));
  checkProfileAnnotations(pod);
}

function checkTolerationsAnnotation(annotation: Field): void {
  if (annotation.isEmpty) return;
  const list = readTolerations(annotation.text);
  if (list === undefined) return annotation.refuse('is not a list of tolerations in JSON');
  const embedded = new Subject(annotation.subject.object, undefined, annotation.subject.minorVersion);
  tolerations(Field.rootOf(embedded, list));
  for (const { path, message } of embedded.findings)
    annotation.refuse(`in the toleration at ${path}: ${annotation.isSecret ? 'is not valid' : message}`);
}

/** Go's `encoding/json` reads the annotation, and so ignores unknown fields and the case of a field's name. */
function readTolerations(text: string): Json[] | undefined {
  let list: unknown;
  try {
    list = JSON.parse(text) ?? [];
  } catch {
    return undefined;
  }
  if (!Array.isArray(list) || !list.every((item) => item === null || isJsonObject(item))) return undefined;
  const names = ['key', 'operator', 'value', 'effect', 'tolerationSeconds'];
  return list.map((item: object | null) =>
    Object.fromEntries(
      Object.entries(item ?? {}).map(([key, value]) => [
        names.find((name) => name.toLowerCase() === key.toLowerCase()) ?? key,
        value,
      ]),
    ),
  );
}
