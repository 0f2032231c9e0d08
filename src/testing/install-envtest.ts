// Downloads the release archives that controller-runtime's `setup-envtest` uses.
import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';

import { unpackTar } from 'modern-tar/fs';

import { keepingAlive } from '../core/async/timers.js';
import { ConfigError, messageOf, NetworkError } from '../core/errors.js';
import { type Body, fetchUrl } from '../transport/fetch-url.js';
import { parse } from '../yaml/parse.js';
import type { Installation } from './installation.js';

const RELEASE = 'v1.34.1';
/** The Kubernetes project's list of its envtest archives, with the address and the SHA-512 of each. */
const INDEX_URL = 'https://raw.githubusercontent.com/kubernetes-sigs/controller-tools/HEAD/envtest-releases.yaml';
const GO_NAMES: Partial<Record<string, string>> = { win32: 'windows', x64: 'amd64', ppc64: 'ppc64le' };

interface Index {
  releases?: Record<string, Record<string, { hash?: string; selfLink?: string } | undefined> | undefined>;
}

/** Installs from a release archive, which is not opened until it matches its published hash. */
export async function installFromEnvtest({ supervisor, staging, report, signal }: Installation): Promise<void> {
  const indexUrl = process.env['KEELSON_ENVTEST_INDEX'] || INDEX_URL;
  const platform = [process.platform, process.arch].map((name) => GO_NAMES[name] ?? name).join('-');
  const name = `envtest-${RELEASE}-${platform}.tar.gz`;
  report(`downloading ${name}`);

  const index = await download(indexUrl, signal, ({ chunks }) => buffer(chunks));
  const { hash, selfLink } =
    (parse(index, { file: 'the envtest index' }) as Index | null)?.releases?.[RELEASE]?.[name] ?? {};
  if (typeof hash !== 'string' || typeof selfLink !== 'string')
    throw new ConfigError(`the envtest index does not list ${name}`);

  const archive = join(supervisor.folder, name);
  const actual = await download(new URL(selfLink, indexUrl).href, signal, (body) => save(body, archive, report));
  if (actual !== hash.toLowerCase())
    throw new ConfigError(`${name} does not match its published SHA-512, and was discarded`);
  // In the archive, the programs are two folders deep, in controller-tools/envtest/.
  await pipeline(createReadStream(archive), createGunzip(), unpackTar(staging, { strip: 2 }));
}

async function download<Result>(
  url: string,
  signal: AbortSignal | undefined,
  read: (body: Body) => Promise<Result>,
): Promise<Result> {
  try {
    return await keepingAlive(fetchUrl(url, signal, read));
  } catch (error) {
    signal?.throwIfAborted();
    // A mirror's URL may hold credentials before its host or in its query, so the message leaves both out.
    const where = url.replace(/\/\/[^/]*@/, '//').replace(/\?.*/, '');
    throw new NetworkError(`cannot download ${where}: ${messageOf(error)}`);
  }
}

/** Writes a download to `path`, reports each tenth of it, and returns its SHA-512. */
async function save({ chunks, size: total = 0 }: Body, path: string, report: Installation['report']): Promise<string> {
  const digest = createHash('sha512');
  async function* counted(): AsyncGenerator<Uint8Array> {
    let received = 0;
    for await (const chunk of chunks) {
      const tenths = Math.floor((10 * (received + chunk.length)) / total);
      if (total > 0 && tenths > Math.floor((10 * received) / total))
        report(`${tenths * 10}% of ${(total / 1e6).toFixed(1)} MB`);
      received += chunk.length;
      digest.update(chunk);
      yield chunk;
    }
  }
  await pipeline(counted, createWriteStream(path));
  return digest.digest('hex');
}
