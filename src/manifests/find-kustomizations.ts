// Finds the kustomizations of a repository that are meant to be built: its overlays, and not their bases.
import { readdirSync } from 'node:fs';
import { join, relative, win32 } from 'node:path';

import { isManifestError, KeelsonError, ManifestError } from '../core/errors.js';
import { compareBytewise, isJsonObject, type Json } from '../core/json/data.js';
import { checkOptions } from '../core/options.js';
import { FILE_NAMES } from '../kustomize/config/read-kustomization.js';
import type { BuildHost } from '../kustomize/loader/host.js';
import { parseAll } from '../yaml/parse.js';
import { NodeBuildSystem } from './build-system.js';
import { diskHost } from './disk-host.js';

const SKIPPED_FOLDERS = new Set(['.git', 'node_modules']);
/** The fields whose entries may name the folder of another kustomization. */
const INCLUDING_FIELDS = ['resources', 'bases', 'components', 'generators', 'transformers', 'validators'];
/** Flux's own kind is called Kustomization too, and is often kept in a file of that name. */
const FLUX_GROUP = 'kustomize.toolkit.fluxcd.io/';

/** What the search needs to know of one kustomization. */
interface Outline {
  isBuildable: boolean;
  /** The real paths of what it includes. */
  includes: string[];
}

/**
 * Lists the folders, in `folder` and below it, that hold a kustomization which no other there includes. Components are
 * left out, and what an unused one includes is listed. The search skips `.git` and `node_modules`, and follows no symbolic link. A kustomization that is malformed,
 * and a folder that cannot be read, are listed, so that their build reports the fault.
 *
 * @example
 * for (const overlay of findKustomizations('.')) await build(overlay);
 */
export function findKustomizations(folder: string, options: { cwd?: string | undefined } = {}): string[] {
  if (typeof folder !== 'string') throw new KeelsonError('findKustomizations needs the path of a folder');
  checkOptions('findKustomizations', options, ['cwd']);
  const host = diskHost(options.cwd ?? '.', new NodeBuildSystem(undefined));
  return kustomizationsOn(host, folder).map((path) => join(folder, path));
}

/** As `findKustomizations`, on a host for the disk. The paths start at `folder`, which is itself `.`. */
export function kustomizationsOn(host: BuildHost, folder: string): string[] {
  const top = host.inspect(host.join(host.cwd, folder));
  if (top?.type !== 'folder')
    throw new ManifestError(top === undefined ? 'no such directory' : 'a file, and not a folder', { file: folder });
  const outlines = new Map(outlinesIn(top.realPath, host));
  const buildable = [...outlines].flatMap(([path, { isBuildable }]) => (isBuildable ? path : []));
  const reach = (pending: string[], reached: Set<string>): Set<string> => {
    for (const path of pending) {
      if (!reached.has(path)) for (const each of outlines.get(path)?.includes ?? []) pending.push(each);
      reached.add(path);
    }
    return reached;
  };
  // A Component that nothing uses is never built, so what only it includes must be built alone.
  const included = reach(
    buildable.flatMap((path) => outlines.get(path)!.includes),
    new Set(),
  );
  const built = new Set<string>();
  const roots = new Set<string>();
  // Nothing leads to kustomizations that include one another in a cycle, so the second pass starts from one of them.
  for (const path of [...buildable.filter((each) => !included.has(each)), ...buildable]) {
    if (built.has(path)) continue;
    roots.add(path);
    reach([path], built);
  }
  return buildable.filter((path) => roots.has(path)).map((path) => relative(top.realPath, path) || '.');
}

function* outlinesIn(folder: string, host: BuildHost): Generator<[string, Outline]> {
  let entries;
  try {
    entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => compareBytewise(a.name, b.name));
  } catch {
    yield [folder, { isBuildable: true, includes: [] }];
    return;
  }
  const file = entries.find((entry) => FILE_NAMES.includes(entry.name) && !entry.isDirectory());
  if (file !== undefined) yield [folder, outlineOf(folder, file.name, host)];
  for (const entry of entries)
    if (entry.isDirectory() && !SKIPPED_FOLDERS.has(entry.name)) yield* outlinesIn(join(folder, entry.name), host);
}

/** This reads more loosely than a build does, so that one misspelt field does not turn an overlay's bases into overlays. */
function outlineOf(folder: string, file: string, host: BuildHost): Outline {
  const [document] = unlessFaulty(() => parseAll(host.read(join(folder, file)))) ?? [];
  // As in kustomize, the case of a field's name does not matter.
  const fields = new Map(
    Object.entries<Json>(isJsonObject(document) ? document : {}).map(([name, value]) => [name.toLowerCase(), value]),
  );
  const apiVersion = fields.get('apiversion');
  const isFlux = typeof apiVersion === 'string' && apiVersion.startsWith(FLUX_GROUP);
  const includes = INCLUDING_FIELDS.flatMap((name) => fields.get(name) ?? []).flatMap((entry) =>
    // A base's path is relative. On Windows, merely looking at `\\host\share` would send credentials to that host.
    typeof entry === 'string' && !win32.isAbsolute(entry)
      ? (unlessFaulty(() => host.inspect(host.join(folder, entry))?.realPath) ?? [])
      : [],
  );
  return { isBuildable: fields.get('kind') !== 'Component' && !isFlux, includes };
}

function unlessFaulty<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (isManifestError(error)) return undefined;
    throw error;
  }
}
