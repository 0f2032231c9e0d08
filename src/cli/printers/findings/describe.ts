// What the formats of `keelson check` have in common.
import type { Finding } from '../../../check/finding.js';
import { addToGroup } from '../../../core/json/data.js';
import { qualifiedName } from '../../../core/kind.js';
import type { CheckReport } from '../../../operations/check/report.js';

/** These rules say the same of every object of a kind. */
const ABOUT_A_KIND = new Set(['no-schema', 'no-rules']);

/** Such as `deployment.apps/web (in shop)`. */
export function describeObject({ apiVersion, kind, name, namespace }: NonNullable<Finding['object']>): string {
  return (
    qualifiedName({ apiVersion, kind, metadata: { name } }) + (namespace === undefined ? '' : ` (in ${namespace})`)
  );
}

/** The objects, the path and the message of findings with one cause, for a format that gives the place by other means. */
export function describeFindings(group: readonly Finding[]): string {
  const { path, message } = group[0]!;
  return [describeObjects(group), path, message].filter(Boolean).join(': ');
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

/** One line of an overlay may spoil each of its objects. This groups the findings that differ only in their object. */
export function groupedByCause(findings: readonly Finding[]): Finding[][] {
  const groups = new Map<unknown, Finding[]>();
  for (const finding of findings) {
    const { rule, object, path, message, source } = finding;
    const isPlaced = object !== undefined && source?.line !== undefined;
    addToGroup(groups, isPlaced ? JSON.stringify([rule, path, message, source]) : finding, finding);
  }
  return [...groups.values()];
}

/** The first object of such a group, and how many others it has. */
export function describeObjects([first, ...others]: readonly Finding[]): string | undefined {
  const rest = others.length === 0 ? '' : ` and ${counted(others.length, 'other object')}`;
  return first?.object && describeObject(first.object) + rest;
}

/**
 * The findings for a format that annotates files. Standard input is no file, so its line goes into the message, and the
 * chart's template stands in where there is one.
 */
export function placedInFiles(report: CheckReport): Finding[] {
  return report.findings.map((finding) => {
    const { source, ...rest } = finding;
    if (source?.file !== '<stdin>') return finding;
    const file = report.templateOf(finding);
    const isOwn = source.line !== undefined && !ABOUT_A_KIND.has(rest.rule);
    const message = isOwn ? `${rest.message} (line ${source.line} of standard input)` : rest.message;
    return { ...rest, message, ...(file !== undefined && { source: { file } }) };
  });
}
