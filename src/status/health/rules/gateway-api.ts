// Gateway API, by the conditions that its specification requires of every implementation. None of them is final: a
// route that is not accepted may only be waiting for its Gateway or its Service.
import { valueAt } from '../../../core/json/field-path.js';
import { expects, firstVerdictOfParts, inEach, type KindTable, requires, type Rule, waitsOn } from '../checks.js';
import { type Health, progressing } from '../health.js';
import { mappingsOf, type Report, textOf } from '../report.js';

const ATTACHED: Rule = [requires('Accepted'), expects('ResolvedRefs', 'Programmed'), waitsOn('PartiallyInvalid=True')];
const LISTENING: Rule = [waitsOn('Conflicted=True'), expects('Accepted', 'ResolvedRefs', 'Programmed')];

export const GATEWAY_API: KindTable = {
  'gateway.networking.k8s.io gateway.networking.x-k8s.io': {
    'GatewayClass XMesh': [requires('Accepted')],
    'Gateway *ListenerSet': [
      requires('Accepted', 'Programmed'),
      expects('ResolvedRefs'),
      inEach('listeners', 'listener', 'name', LISTENING),
    ],
    '*Route': [route],
    '*Policy': [
      (report) => (report.parts('ancestors').length > 0 ? undefined : progressing('no Gateway has reported on it yet')),
      inEach('ancestors', 'ancestor', 'ancestorRef.name', ATTACHED),
    ],
  },
};

/** Each parent in the spec must have accepted the route. The entry of a former parent may stay in the status for good. */
function route(report: Report): Health | undefined {
  const entries = report.parts('parents');
  const current = entries.filter(
    ({ conditions }) => conditions.length === 0 || conditions.some((each) => !each.isStale),
  );
  const reported = new Set(current.map((entry) => entry.text('parentRef.name')));
  const parents = mappingsOf(report.spec('parentRefs')).map((parent) => textOf(valueAt(parent, ['name'])));
  const silent = parents.find((name) => !reported.has(name));
  return (
    firstVerdictOfParts(current, 'parent', 'parentRef.name', ATTACHED) ??
    (silent === undefined ? undefined : progressing(`parent ${silent} has not reported on the latest change`))
  );
}
