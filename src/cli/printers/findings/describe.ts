// What the formats of `keelson check` have in common.
import type { Finding } from '../../../check/finding.js';
import { addToGroup } from '../../../core/json/data.js';
import { qualifiedName } from '../../../core/kind.js';

/** These rules say the same of every object of a kind. */
const ABOUT_A_KIND = new Set(['no-schema', 'no-rules']);

/** Such as `deployment.apps/web (in shop)`. */
export function describeObject({ apiVersion, kind, name, namespace }: NonNullable<Finding['object']>): string {
  return (
    qualifiedName({ apiVersion, kind, metadata: { name } }) + (namespace === undefined ? '' : ` (in ${namespace})`)
  );
}

/** The object, the path and the message, for a format that gives the place by other means. */
export function describeFinding({ object, path, message }: Finding): string {
  return [object && describeObject(object), path, message].filter(Boolean).join(': ');
}

/** Sets apart the findings that are about a whole kind, in one group for each kind. */
export function groupedByKind(findings: readonly Finding[]): { single: Finding[]; kinds: Finding[][] } {
  const single = [];
  const kinds = new Map<string, Finding[]>();
  for (const finding of findings) {
    const { rule, object, message } = finding;
    if (object === undefined || !ABOUT_A_KIND.has(rule)) single.push(finding);
    else addToGroup(kinds, JSON.stringify([rule, message, object.apiVersion, object.kind]), finding);
  }
  return { single, kinds: [...kinds.values()] };
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}
