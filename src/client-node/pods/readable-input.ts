import { PassThrough, type Readable } from 'node:stream';

/**
 * A program's input as a stream of Node's. One of another library, such as tar-fs, has no `unpipe`, and some are only
 * emitters of `data` and `end`.
 */
export function readableOf(input: Readable): Readable {
  if (typeof input.unpipe === 'function') return input;
  // The listener keeps an input that fails after the command has ended from ending the process.
  const relay = new PassThrough().on('error', () => {});
  input.on?.('error', (error) => relay.destroy(error));
  if (typeof input.pipe === 'function') input.pipe(relay);
  else {
    input.on('data', (chunk) => relay.write(chunk));
    input.on('end', () => relay.end());
  }
  return relay;
}
