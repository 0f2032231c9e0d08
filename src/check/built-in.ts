// Judges an object of a built-in kind as the server does: it decodes the object, fills in defaults, and validates.
import { withoutNulls } from '../core/json/data.js';
import { decode } from '../schema/decode.js';
import { Field } from './field.js';
import { problemOf } from './finding.js';
import { keepsGeneration, rulesOfKind } from './kinds/families.js';
import type { KindRules } from './kinds/kind-rules.js';
import { atLeast, onCreate } from './rules/combinators.js';
import { reportDecodingFault } from './rules/decoding.js';
import { DNS_SUBDOMAIN, PATH_SEGMENT } from './rules/formats.js';
import { objectMeta, qualifiedFinalizers } from './rules/metadata.js';
import type { Subject } from './subject.js';
import { warnOfDeprecation } from './versions/apis.js';
import { schemasOfVersion } from './versions/schemas.js';

/** For a kind whose rules keelson does not know, only what holds for every kind is checked. */
const ANY_KIND: KindRules = { isClusterScoped: true, name: PATH_SEGMENT };

/** `type` names the kind's schema. Gives the object as the server would hold it, or `undefined` if it could not read it. */
export function checkBuiltIn(subject: Subject, type: string): Field | undefined {
  warnOfDeprecation(subject);
  const rules = rulesOfKind(subject.object) ?? ANY_KIND;
  const lookUp = schemasOfVersion(subject.minorVersion);
  const read = (each: Subject, old?: Field): Field | undefined => {
    // An apply removes a map's entry that is null, such as a limit. A create would read it as `""` or 0.
    const sent = subject.old === undefined ? each.object : withoutNulls(each.object);
    const { decoded, faults } = decode(sent, { $ref: type }, lookUp);
    for (const fault of faults) reportDecodingFault(each, fault, { root: { $ref: type }, lookUp });
    // A value of the wrong type is left out, so further rules would report fields as missing that are not.
    if (faults.some((fault) => 'expected' in fault)) return undefined;
    const root = Field.rootOf(each, decoded, old);
    rules.defaults?.(root);
    return root;
  };
  const older = subject.olderSelf();
  const object = read(subject, older && read(older));
  if (object === undefined) return subject.stopBefore("the kind's rules");
  const olderFault = older?.findings.find(({ rule }) => rule === 'schema');
  if (olderFault !== undefined)
    subject.report(
      'no-older-version',
      [],
      `was judged as a create, since its older self is malformed: ${problemOf(olderFault)}`,
    );

  objectMeta(rules.name ?? DNS_SUBDOMAIN, !rules.isClusterScoped)(object.at('metadata'));
  if (rules.hasQualifiedFinalizers) qualifiedFinalizers(object.at('metadata', 'finalizers'));
  if (keepsGeneration(subject.object)) onCreate(atLeast(0))(object.at('metadata', 'generation'));
  if (rules.validate) rules.validate(object);
  else subject.report('no-rules', [], "only the schema and the metadata were checked, and not the kind's own rules");
  return object;
}
