// The fields of a custom object that its version's scale subresource reads.
import { isJsonObject, type Json, type JsonObject } from '../../core/json/data.js';
import type { CrdVersion } from '../../schema/crd.js';
import { fitsInteger } from '../../schema/decode.js';
import { Field } from '../field.js';
import type { Subject } from '../subject.js';

export function checkScaleFields(subject: Subject, value: JsonObject, version: CrdVersion): void {
  const { specReplicasPath, statusReplicasPath, labelSelectorPath } = version.subresources?.scale ?? {};
  for (const path of [specReplicasPath, statusReplicasPath])
    checkScaleField(
      subject,
      value,
      path,
      'a count of replicas',
      (count) => fitsInteger(count, 32) && Number(count) >= 0,
    );
  checkScaleField(subject, value, labelSelectorPath, 'a string', (selector) => typeof selector === 'string');
}

function checkScaleField(
  subject: Subject,
  value: JsonObject,
  jsonPath: string | undefined,
  expected: string,
  accepts: (value: Json) => boolean,
): void {
  if (!jsonPath) return;
  let field = Field.rootOf(subject, value);
  for (const name of jsonPath.slice(1).split('.')) {
    if (!field.isSet) return;
    if (!isJsonObject(field.value))
      return field.refuseValue(`is not a mapping, and the scale subresource reads ${jsonPath}`);
    if (!Object.hasOwn(field.value, name)) return;
    field = field.at(name);
  }
  const held = (field.value ?? null) as Json;
  if (!accepts(held))
    field.refuse(`${subject.quote(field.path, held)} is not ${expected}, which the scale subresource needs`);
}
