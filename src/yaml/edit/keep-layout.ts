// The two things that an edit preserves and the `yaml` package does not: line endings, and JSON syntax.
import type { Json } from '../../core/json/data.js';
import { stringifyJson } from '../../core/json/stringify-json.js';

/**
 * Runs `edit` on the text with every line ending in LF, and then gives each line its own ending back: LF, CRLF or CR.
 * A new or changed line ends as the line before it does.
 */
export function keepingLineEndings(text: string, edit: (text: string) => string): string {
  if (!text.includes('\r')) return edit(text);
  const lines = [...text.matchAll(/([^\r\n]*)(\r\n?|\n)/gy)].map(([, line, ending]) => [line!, ending!] as const);
  const endingsByLine = new Map(lines.map(([line]) => [line, [] as string[]]));
  for (const [line, ending] of lines) endingsByLine.get(line)!.push(ending);
  let ending = lines[0]![1];
  return edit(text.replace(/\r\n?/g, '\n')).replace(/([^\n]*)\n/gy, (_, line: string) => {
    ending = endingsByLine.get(line)?.shift() ?? ending;
    return line + ending;
  });
}

/** If `text` is JSON, gives `data` as JSON with the same indentation, so that a reader such as jq still takes the file. */
export function asJsonLike(text: string, data: Json): string | undefined {
  try {
    // Text with trailing commas still counts as JSON, since they are common in files typed by hand.
    JSON.parse(text.replace(/,(?=\s*[\]}])/g, ''));
  } catch {
    return undefined;
  }
  const step = /\n([ \t]+)"/.exec(text)?.[1];
  if (step === undefined) return `${stringifyJson(data)}\n`;
  return `${stringifyJson(data, { indent: 1 }).replace(/(?<=\n) +/g, ({ length }) => step.repeat(length))}\n`;
}
