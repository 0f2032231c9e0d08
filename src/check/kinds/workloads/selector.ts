// A workload's selector, and the template whose Pods it must select.
import { KeelsonError } from '../../../core/errors.js';
import { MASK } from '../../../core/redaction.js';
import { formatSelector, type LabelSelector, meetsAll, requirementsOf } from '../../../core/selectors/selector.js';
import type { Field } from '../../field.js';
import { refuseChanges } from '../../rules/changes.js';
import { fields, forbidden, present, type Rule, satisfies } from '../../rules/combinators.js';
import { labelSelector } from '../../rules/metadata.js';

type Labels = Readonly<Record<string, string>>;

export function labelsOf(field: Field): Labels {
  return (field.value ?? {}) as Labels;
}

/** The first requirement of a selector that the labels do not meet, as text. A malformed selector has none. */
export function unmetRequirement(selector: Field, labels: Labels): string | undefined {
  try {
    const unmet = requirementsOf((selector.value ?? {}) as LabelSelector).find((each) => !meetsAll([each], labels));
    const { secretCopies } = selector.subject;
    if (unmet === undefined) return undefined;
    return [unmet.key, ...unmet.values].some((text) => secretCopies.values.has(text)) ? MASK : formatSelector([unmet]);
  } catch (error) {
    if (error instanceof KeelsonError) return undefined;
    throw error;
  }
}

/** Takes a workload's spec. */
export function checkTemplateIsSelected(spec: Field): void {
  const labels = spec.at('template', 'metadata', 'labels');
  const unmet = unmetRequirement(spec.at('selector'), labelsOf(labels));
  if (unmet === undefined) return;
  const asked = spec.at('selector', 'matchLabels').parts.find(({ key, text }) => labels.at(key).value !== text);
  const involved = asked === undefined ? [spec.at('selector', 'matchExpressions')] : [asked, labels.at(asked.key)];
  labels.given(...involved).refuse(`the selector does not match these labels: it asks for ${unmet}`);
}

export const immutableInWorkload: Rule = refuseChanges(
  'cannot be changed once the object exists; it would have to be created again',
);

/** The selector of a workload of the apps group. It takes the spec. */
export const appsSelector: Rule = fields(
  {
    selector: present(
      labelSelector,
      (selector) => {
        if (selector.parts.every(({ isEmpty }) => isEmpty)) selector.refuse('needs matchLabels or matchExpressions');
      },
      immutableInWorkload,
    ),
  },
  checkTemplateIsSelected,
);

/** The template of a workload whose Pods run until they are replaced. */
export const runsForever: Rule = fields({
  spec: fields({
    restartPolicy: satisfies(({ text }) => text === 'Always', 'must be Always, except in a Job or a lone Pod'),
    activeDeadlineSeconds: forbidden('except in a Job or a lone Pod'),
  }),
});
