// The findings for a value that does not fit its field's type, and for a field that the kind lacks.
import { didYouMean } from '../../core/suggest.js';
import type { DecodingFault } from '../../schema/decode.js';
import type { Subject } from '../subject.js';
import { explainAbsentField } from '../versions/schemas.js';

export function reportDecodingFault(subject: Subject, fault: DecodingFault): void {
  const { path, value } = fault;
  if ('knownFields' in fault) {
    const name = String(path.at(-1));
    const history = explainAbsentField(fault.type ?? '', name, subject.minorVersion);
    subject.report('unknown-field', path, history ?? `there is no such field${didYouMean(name, fault.knownFields)}`);
  } else {
    const advice = fault.expected === 'a string' && typeof value !== 'object' ? '; put it in quotes' : '';
    subject.report('schema', path, `${subject.quote(path, value)} is not ${fault.expected}${advice}`);
  }
}
