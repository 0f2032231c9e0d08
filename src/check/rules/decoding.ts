// The findings for a value that does not fit its field's type, and for a field that the kind lacks.
import { didYouMean } from '../../core/suggest.js';
import type { DecodingFault } from '../../schema/decode.js';
import type { Subject } from '../subject.js';
import { explainAbsentField } from '../versions/schemas.js';
import { type KindSchema, suggestOtherDepth } from './other-depth.js';
import { adviceForType } from './type-advice.js';

/** A search of the schema is made only for the first findings of an object, so that the work stays linear. */
const MAX_SEARCHES = 20;

/** Given the `schema` of the whole object, an unknown field is also looked for at other depths. */
export function reportDecodingFault(subject: Subject, fault: DecodingFault, schema?: KindSchema): void {
  const { path, value } = fault;
  if ('knownFields' in fault) {
    const name = String(path.at(-1));
    const history = explainAbsentField(fault.type ?? '', name, subject.minorVersion);
    const maySearch = schema !== undefined && subject.findings.length < MAX_SEARCHES;
    const advice = didYouMean(name, fault.knownFields) || (maySearch ? suggestOtherDepth(path, value, schema) : '');
    subject.report('unknown-field', path, history ?? `there is no such field${advice}`);
  } else {
    const advice = adviceForType(subject, path, value, fault.expected);
    subject.report('schema', path, `${subject.quote(path, value)} is not ${fault.expected}${advice}`);
  }
}
