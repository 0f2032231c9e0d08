import { structuredPatch, type StructuredPatchHunk } from 'diff';

/** The search for the shortest diff grows with the square of its length. Past this, all lines are shown as replaced. */
const MAX_CHANGED_LINES = 5000;

/** What `diff -u -N` prints for two texts that end in a line break or are empty. */
export function unifiedDiff([oldName, newName]: readonly [string, string], before: string, after: string): string {
  const options = { context: 3, maxEditLength: MAX_CHANGED_LINES };
  const shortest = before && after ? structuredPatch('', '', before, after, '', '', options) : undefined;
  const hunks = (shortest?.hunks ?? [replacement(before, after)]).map(
    ({ oldStart, oldLines, newStart, newLines, lines }) =>
      `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@\n${lines.join('\n')}\n`,
  );
  return `diff -u -N ${oldName} ${newName}\n--- ${oldName}\n+++ ${newName}\n${hunks.join('')}`;
}

function replacement(before: string, after: string): StructuredPatchHunk {
  const [removed, added] = [marked('-', before), marked('+', after)];
  return { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines: removed.concat(added) };
}

function marked(mark: string, text: string): string[] {
  return text
    .split('\n')
    .slice(0, -1)
    .map((line) => mark + line);
}

function range(start: number, count: number): string {
  return count === 1 ? String(start) : `${count === 0 ? start - 1 : start},${count}`;
}
