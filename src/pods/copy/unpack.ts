// Unpacks a tar archive from a Pod, which cannot be trusted, into local files.
import { createWriteStream, existsSync } from 'node:fs';
import { chmod, link, mkdir, symlink } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { pipeline } from 'node:stream/promises';

import type { ParsedTarEntry, TarHeader } from 'modern-tar';

import { codeOf, KeelsonError } from '../../core/errors.js';
import { countBytes, type LocalSide } from './copy-job.js';
import { type Destination, moveTree, prepareDestination, unfitName, UNSAFE_IN_A_NAME } from './destination.js';

const WRITE_BYTES = 1024 * 1024;

/**
 * Assembles a copy in a temporary folder, and then moves it into place. No symbolic link is made until the last file
 * has been written, so nothing can be written through one.
 */
export class StagedCopy {
  readonly #job: LocalSide;
  readonly #root: string[];
  readonly #path: string;
  readonly #destination: Destination;
  /** The folders' modes, by path within the copy. They are applied only once the folders are in place. */
  readonly #folderModes = new Map<string, number | undefined>();
  readonly #links = new Map<string, string>();

  /** `root` is the name of the archive's first entry, and `type` is its type. */
  static async begin(job: LocalSide, root: string, type: 'file' | 'directory'): Promise<StagedCopy> {
    return new StagedCopy(job, root, await prepareDestination(job.options, type));
  }

  private constructor(job: LocalSide, root: string, destination: Destination) {
    this.#job = job;
    this.#root = stepsOf(root);
    this.#path = join(destination.stage, 'copy');
    this.#destination = destination;
  }

  async add({ header, body }: ParsedTarEntry): Promise<void> {
    const { options, result } = this.#job;
    const steps = this.#stepsTo(header.name);
    const [inner, path] = [join('.', ...steps), join(this.#path, ...steps)];
    const title = posix.join(options.from, ...steps);
    if (steps.at(-1)?.includes('\ufffd') === true) {
      if (existsSync(path)) throw new KeelsonError(`cannot copy ${title}: several names there are not UTF-8`);
      result.warnings.push(`the name of ${title} may not be UTF-8`);
    }
    if (steps.length > 0 && !this.#folderModes.has(dirname(inner))) await mkdir(dirname(path), { recursive: true });

    if (header.type === 'file') return this.#write(path, header, body, steps.length === 0 ? header.size : undefined);
    await body.cancel();
    if (header.type === 'directory') {
      await mkdir(path, { recursive: true });
      this.#folderModes.set(inner, this.#modeOf(header));
    } else if (header.type === 'link') {
      const original = join('.', ...this.#stepsTo(header.linkname!));
      const target = this.#links.get(original);
      if (target !== undefined) this.#links.set(inner, target);
      else await link(join(this.#path, original), path).then(() => result.files++);
    } else if (header.type === 'symlink') this.#links.set(inner, header.linkname!);
    else result.warnings.push(`left out ${title}, which is no file, folder or link`);
  }

  async moveIntoPlace(): Promise<void> {
    for (const [inner, target] of this.#links) {
      if (staysInside(inner, target)) await this.#link(inner, target);
      else this.#job.result.warnings.push(`left out the link ${inner}, which leads outside the copy, to ${target}`);
    }
    await moveTree(this.#path, this.#destination.path, this.#folderModes, this.#job.options);
  }

  tidy(): Promise<void> {
    return this.#destination.tidy();
  }

  /**
   * A link that may not be made is only a warning: Windows lets few users make links, and some file systems have none.
   */
  async #link(inner: string, target: string): Promise<void> {
    await symlink(target, join(this.#path, inner)).catch((error: unknown) => {
      if (codeOf(error) !== 'EPERM') throw error;
      this.#job.result.warnings.push(`left out the link ${inner}, since no link may be made here`);
    });
  }

  async #write(
    path: string,
    header: TarHeader,
    body: ParsedTarEntry['body'],
    totalBytes: number | undefined,
  ): Promise<void> {
    const job = this.#job;
    const file = createWriteStream(path, {
      flags: 'wx',
      mode: (header.mode ?? 0o666) & 0o777,
      highWaterMark: WRITE_BYTES,
    });
    await pipeline(async function* () {
      for await (const chunk of body) {
        yield chunk;
        countBytes(job, chunk.length, totalBytes);
      }
    }, file);
    const mode = this.#modeOf(header);
    if (mode !== undefined) await chmod(path, mode);
    job.result.files++;
  }

  /**
   * Drops the setuid, setgid and sticky bits, so that a Pod cannot plant a program that runs as the user who copied it.
   */
  #modeOf({ mode }: TarHeader): number | undefined {
    return this.#job.options.preserve === false || mode === undefined ? undefined : mode & 0o777;
  }

  #stepsTo(name: string): string[] {
    const all = stepsOf(name);
    const steps = all.slice(this.#root.length);
    const isInside = !name.startsWith('/') && this.#root.every((step, index) => step === all[index]);
    if (UNSAFE_IN_A_NAME.test(steps.join('/'))) throw unfitName(name);
    if (isInside && !steps.includes('..')) return steps;
    throw new KeelsonError(`the Pod sent ${JSON.stringify(name)}, which is no path inside ${this.#job.options.from}`);
  }
}

function stepsOf(path: string): string[] {
  return path.split('/').filter((step) => step !== '' && step !== '.');
}

/**
 * Whether a symbolic link at `inner` points inside the copy. `..` is allowed only at the start of the target: after a
 * name, which may itself be a link, it could lead anywhere.
 */
function staysInside(inner: string, target: string): boolean {
  const steps = stepsOf(target);
  const climb = steps.slice(0, steps.lastIndexOf('..') + 1);
  const isPlain = target !== '' && !target.startsWith('/') && !UNSAFE_IN_A_NAME.test(target);
  return isPlain && climb.every((step) => step === '..') && !/^\.\.(?:[\\/]|$)/.test(join(dirname(inner), ...climb));
}
