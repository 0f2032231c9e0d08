import type { Readable } from 'node:stream';

export interface Head {
  text: string;
  isWhole: boolean;
  hasLastWords: boolean;
}

const MAX_COMPLAINT_LENGTH = 4096;

/** The beginning of what a command writes, up to its end or to `lastWords`. A session's failure is left to its exit code. */
export function headOf(output: Readable, lastWords?: string): Promise<Head> {
  let [text, tail] = ['', ''];
  return new Promise((resolve) => {
    const finish = (hasLastWords: boolean): void => {
      const head = text.replace(lastWords ?? '', '').slice(0, MAX_COMPLAINT_LENGTH);
      resolve({ text: head, isWhole: text.length <= MAX_COMPLAINT_LENGTH, hasLastWords });
    };
    output.setEncoding('utf8').once('close', () => finish(false));
    output.on('data', (chunk: string) => {
      if (text.length <= MAX_COMPLAINT_LENGTH) text += chunk;
      if (lastWords !== undefined && (tail = (tail + chunk).slice(-lastWords.length)) === lastWords) finish(true);
    });
  });
}
