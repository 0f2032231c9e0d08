// Turns what `checkFiles` is pointed at into the inputs that it checks one by one. A fault in a file is a finding, and a
// path that names nothing to read is an error.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';

import { type Finding, findingOfFault } from '../../check/finding.js';
import { isManifestError, ManifestError } from '../../core/errors.js';
import type { Manifests } from '../../core/object.js';
import type { BuildHost } from '../../kustomize/loader/host.js';
import type { BuildOptions } from '../../kustomize/options.js';
import type { ManifestInput } from '../../manifests/older/read-revision.js';
import { parseObjects } from '../../manifests/parse-manifests.js';
import { filesOf } from '../../manifests/read-manifests.js';

/** What `-k` names, what `-f` and `-R` name, or with `kustomizationsIn` the folder that `check -R` searches. */
export type CheckTarget = ManifestInput | { kustomizationsIn: string };

/** What could be read of some files or of a build, and a finding for each part that could not. */
export interface Reading {
  manifests: Manifests;
  faults: Finding[];
}

/** Objects that go to a cluster together. */
export interface Part {
  /** Its folder, where it is one of several that were found. */
  kustomization?: string;
  read: () => Promise<Reading>;
  readOlder: (() => Promise<Manifests>) | undefined;
}

export class TargetReader {
  /** The content of each file that was read as a manifest. Standard input, pipes and URLs cannot be read again. */
  readonly contents = new Map<string, Uint8Array>();
  readonly #host: BuildHost;
  readonly #options: BuildOptions;

  constructor(host: BuildHost, options: BuildOptions) {
    this.#host = host;
    this.#options = options;
  }

  /** `gone` builds the kustomizations that only the older version has. */
  async partsOf(target: CheckTarget, against: string | undefined): Promise<{ parts: Part[]; gone: Part[] }> {
    if ('kustomizationsIn' in target) return this.#partsIn(target.kustomizationsIn, against);
    const read = (): Promise<Reading> =>
      'paths' in target ? this.#readFiles(target.paths, target.recursive) : this.#buildNamed(target.kustomization);
    const readOlder = async (): Promise<Manifests> =>
      (await import('../../manifests/older/read-older.js')).readOlderOn(this.#host, against!, target, this.#options);
    return { parts: [{ read, readOlder: against === undefined ? undefined : readOlder }], gone: [] };
  }

  /** A folder with a kustomization is built, since kubebuilder's `config/crd` holds patches beside the CRDs. */
  readSchemas(path: string): Promise<Reading> {
    return this.#hasKustomization(path).then((has) => (has ? this.#build(path) : this.#readFiles(path, true)));
  }

  async #partsIn(folder: string, against: string | undefined): Promise<{ parts: Part[]; gone: Part[] }> {
    const { kustomizationsOn } = await import('../../manifests/find-kustomizations.js');
    const paths = kustomizationsOn(this.#host, folder);
    if (paths.length === 0)
      throw new ManifestError('no kustomization to build is in this folder; -R -f reads plain manifests', {
        file: folder,
      });
    const older =
      against === undefined
        ? undefined
        : await import('../../manifests/older/read-older.js').then(({ findOlderKustomizations }) =>
            findOlderKustomizations(this.#host, against, folder, this.#options),
          );
    const partAt = (path: string): Part => {
      const kustomization = join(folder, path);
      return { kustomization, read: () => this.#build(kustomization), readOlder: older?.get(path) };
    };
    const current = new Set(paths);
    return {
      parts: paths.map(partAt),
      gone: [...(older?.keys() ?? [])].filter((path) => !current.has(path)).map(partAt),
    };
  }

  async #readFiles(paths: string | readonly string[], recursive: boolean | undefined): Promise<Reading> {
    const read: Manifests[] = [];
    const faults: Finding[] = [];
    const onFault = (fault: ManifestError): void => void faults.push(findingOfFault(fault));
    for await (const each of filesOf(paths, { recursive, cwd: this.#host.cwd, signal: this.#options.signal })) {
      try {
        const content = each.read();
        this.contents.set(each.file, content);
        read.push(parseObjects(content, each.file, onFault));
      } catch (error) {
        if (!isManifestError(error)) throw error;
        onFault(error);
      }
    }
    const manifests = {
      objects: read.flatMap(({ objects }) => objects),
      sources: read.flatMap(({ sources }) => sources),
      warnings: read.flatMap(({ warnings }) => warnings),
    };
    return { manifests, faults };
  }

  async #buildNamed(folder: string): Promise<Reading> {
    const reading = await this.#build(folder);
    const [fault] = reading.faults;
    if (fault !== undefined && fault.source?.line === undefined && !(await this.#hasKustomization(folder)))
      throw new ManifestError(fault.message, fault.source);
    return reading;
  }

  async #build(folder: string): Promise<Reading> {
    const { buildOn } = await import('../../kustomize/build.js');
    try {
      return { manifests: await buildOn(this.#host, folder, this.#options), faults: [] };
    } catch (error) {
      if (!isManifestError(error)) throw error;
      return { manifests: { objects: [], sources: [], warnings: [] }, faults: [findingOfFault(error)] };
    }
  }

  async #hasKustomization(folder: string): Promise<boolean> {
    const { FILE_NAMES } = await import('../../kustomize/config/read-kustomization.js');
    return FILE_NAMES.some((name) => existsSync(resolve(this.#host.cwd, folder, name)));
  }
}
