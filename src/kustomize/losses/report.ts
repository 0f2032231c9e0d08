import { MASK } from '../../core/redaction.js';
import { withLocation } from '../../core/source.js';
import { locate } from '../../yaml/nodes.js';
import { secretValuesOf } from '../blame/secret-values.js';
import { authored } from '../blame/trace.js';
import type { BuildContext } from '../context.js';
import type { Resource } from '../resource/resource.js';
import type { NameReference } from '../tables/name-references.js';
import { missedNamespaces } from './chart-namespace.js';
import { leftDirectives } from './directives.js';
import { staleReferences } from './stale-references.js';
import type { Loss, Show } from './suspicions.js';

/** Warns of each loss that is real in `output`, once. */
export function reportLosses(
  output: readonly Resource[],
  nameReferences: readonly NameReference[],
  context: BuildContext,
): void {
  const { suspicions } = context;
  const secrets = secretValuesOf(context);
  const showIn =
    (resource: Resource): Show =>
    (node) => {
      if (node?.type !== 'scalar') return '';
      // A message is one line, whatever the text holds.
      return secrets.has(resource, ['data'], node) ? MASK : JSON.stringify(node.text).slice(1, -1);
    };

  const losses: Loss[] = [
    ...output
      .filter((each) => suspicions.byObject.has(each))
      .flatMap((each) => suspicions.about(each).confirm(each.node, showIn(each))),
    ...leftDirectives(output, suspicions),
    ...missedNamespaces(output),
    ...staleReferences(output, nameReferences, suspicions),
  ];
  const reported = new Set<string>();
  for (const { topic, place, lost, mend } of losses) {
    // A file is read anew each time that it is included, and a chart's objects all have the place of its entry.
    const location = locate(authored(place));
    const key = withLocation(`${place.offset} ${topic}`, location);
    if (reported.has(key)) continue;
    reported.add(key);
    context.addWarning({ message: withLocation(`${lost}, as in kustomize; ${mend}`, location), ...location });
  }
}
