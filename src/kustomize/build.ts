import { ManifestError } from '../core/errors.js';
import type { Manifests } from '../core/object.js';
import { toJson } from '../core/to-json.js';
import { locate } from '../yaml/nodes.js';
import { SourceText } from '../yaml/source-text.js';
import { decodeKustomization, readKustomization } from './config/read-kustomization.js';
import { BuildContext } from './context.js';
import type { BuildHost } from './host.js';
import type { Kustomization } from './kustomization-types.js';
import { buildLayer } from './layer.js';
import { DEFAULT_ORDER, sortResources } from './order.js';
import { isLocalConfig, toObject } from './output.js';
import { Root } from './root.js';
import { followRenames } from './transforms/name-references.js';
import { fromData } from './tree.js';

/** What `build` takes. */
export interface BuildOptions {
  /** Where relative paths start. By default the working directory. */
  cwd?: string | undefined;
  /** Files to build from in place of the disk, by their paths, such as `app/kustomization.yaml`. */
  files?: Readonly<Record<string, string | Uint8Array>> | undefined;
}

/** Builds the kustomization in a folder of the host, or one given as data, whose paths start at the host's `cwd`. */
export async function buildOn(host: BuildHost, target: string | Kustomization): Promise<Manifests> {
  const context = new BuildContext(host);
  const root = new Root(context, folderOf(host, typeof target === 'string' ? target : '.'));
  const kustomization =
    typeof target === 'string'
      ? readKustomization(root)
      : decodeKustomization(fromData(toJson(target), { source: new SourceText('', '<kustomization>'), offset: 0 }));

  const { resources, config } = await buildLayer(kustomization, root);
  // References are settled once, when every object has its final name.
  await followRenames(config.nameReference)(resources);

  const output = sortResources(
    resources.filter((resource) => !isLocalConfig(resource)),
    DEFAULT_ORDER,
  );
  const objects = output.map((resource) => toObject(resource, context));
  return { objects, sources: output.map(({ place }) => locate(place)), warnings: context.warnings };
}

function folderOf(host: BuildHost, path: string): string {
  const found = host.inspect(host.join(host.cwd, path));
  if (found?.type === 'folder') return found.realPath;
  throw new ManifestError(
    found === undefined ? 'no such directory' : 'a file; name the folder that holds the kustomization',
    { file: path },
  );
}
