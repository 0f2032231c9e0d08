import { styleText } from 'node:util';

const HEADER_LINES = 3;

const COLOURS = new Map<string | undefined, 'red' | 'green' | 'cyan'>([
  ['-', 'red'],
  ['+', 'green'],
  ['@', 'cyan'],
]);

/** Adds terminal colours to the unified diff of one object. */
export function colourDiff(text: string): string {
  const lines = text.split('\n').map((line, index) => {
    const style = index < HEADER_LINES ? 'bold' : COLOURS.get(line[0]);
    return style === undefined ? line : styleText(style, line);
  });
  return lines.join('\n');
}
