import { Readable } from 'node:stream';

import { KeelsonError } from '../core/errors.js';
import { decodeText } from '../core/text.js';
import { readAnyFile, readInputStream } from '../manifests/read-file.js';
import { type ConnectionFlags, withClient } from './connect.js';
import type { InputFlags } from './input.js';
import type { OutputFlags } from './output.js';
import { printStream } from './print.js';

interface RawFlags extends ConnectionFlags, InputFlags, OutputFlags {
  raw?: string;
  dryRun?: string;
}

/** `--raw`: one request for a path, with any file as its body, and the reply's bytes as they come. */
export async function runRaw(method: 'GET' | 'POST' | 'PUT', words: string[], flags: RawFlags): Promise<void> {
  const { raw = '', filename: [file, ...others] = [], dryRun = 'none' } = flags;
  if (words.length > 0 || flags.output?.name || flags.recursive === true || flags.selector || dryRun !== 'none')
    throw new KeelsonError('--raw cannot be combined with arguments, -o, -R, -l or --dry-run');
  if (method !== 'GET' && (file === undefined || others.length > 0))
    throw new KeelsonError('--raw needs -f with one file');
  if (!raw.startsWith('/')) throw new KeelsonError('--raw needs a path that begins with "/"');

  const path = raw.toWellFormed().replace(/[^!-~]+/g, encodeURIComponent);
  const bytes = file && (await (file === '-' ? readInputStream(process.stdin, '<stdin>') : readAnyFile(file)));
  const text = bytes ? decodeText(bytes, file) : undefined;
  const query = { fieldManager: method === 'GET' || /[?&]fieldManager=/.test(path) ? undefined : 'kubectl' };
  await withClient(flags, (kube) =>
    printStream(
      Readable.from(kube.stream({ method, path, query, text, accept: 'application/json, */*' })),
      process.stdout,
    ),
  );
}
