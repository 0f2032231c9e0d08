// The findings for a CEL expression that an object brings, such as a CRD's rule or a webhook's condition.
import type { Analysis } from '../../cel/analyze.js';
import type { CelCompileError } from '../../cel/compile/fault.js';
import type { Field } from '../field.js';

export function reportCompileError(expression: Field, { isCertain, message }: CelCompileError): void {
  if (isCertain) expression.refuse(`is not valid CEL${expression.isSecret ? '' : `: ${message}`}`);
  else expression.refuse(`could not be compiled: ${message}`, 'cel-unsupported');
}

/** `stored` are the expressions of the object's older self, which an update may keep whatever they use. */
export function refuseIfTooNew(expression: Field, { newest }: Analysis, stored: ReadonlySet<string>): void {
  const { minorVersion } = expression.subject;
  if (newest.since > minorVersion && !stored.has(expression.text))
    expression.refuse(
      `uses ${newest.feature}, which needs Kubernetes 1.${newest.since}, and the version is 1.${minorVersion}`,
    );
}
