import { isManifestError, ManifestError } from '../core/errors.js';
import { errorAt, locate } from '../yaml/nodes.js';
import { configFromTypes } from './config/crds.js';
import type { Located } from './config/decode.js';
import { useOpenApi } from './config/open-api.js';
import { type KustomizationFile, readKustomization } from './config/read-kustomization.js';
import {
  decodeConfiguration,
  DEFAULT_CONFIG,
  mergeConfigs,
  type TransformerConfig,
} from './config/transformer-config.js';
import { absorb, type Generator } from './generators/generated.js';
import type { Root } from './loader/loader.js';
import { toResources } from './loader/read-resources.js';
import { type Origin, originAt } from './origin.js';
import { parseRepoUrl } from './remote/repo-url.js';
import { checkDistinct, type Resource } from './resource/resource.js';
import { ensureMapping } from './resource/tree.js';
import { generatorsOf, transformsOf } from './steps.js';
import { inlineFile, isInline } from './transforms/patches.js';
import type { Transform } from './transforms/transform.js';
import { addVar, bindVar, type BoundVar } from './transforms/vars.js';

/** What a kustomization hands to the one that includes it. A component works on its includer's layer instead. */
export interface Layer {
  resources: Resource[];
  config: TransformerConfig;
  vars: Map<string, BoundVar>;
}

export function emptyLayer(): Layer {
  return { resources: [], config: DEFAULT_CONFIG, vars: new Map() };
}

/** Does the work of one kustomization. */
export class LayerBuilder {
  readonly #kustomization: KustomizationFile;
  readonly #root: Root;
  readonly #namespace: string;

  /** `outerNamespace` is that of the kustomizations around it, which only a chart needs. */
  constructor(kustomization: KustomizationFile, root: Root, outerNamespace: string = '') {
    this.#kustomization = kustomization;
    this.#root = root;
    this.#namespace = kustomization.namespace.text || outerNamespace;
  }

  /** Resources, generators, components, transformers, validators and vars, in that order. */
  async addTo(layer: Layer): Promise<void> {
    const kustomization = this.#kustomization;
    const root = this.#root;
    root.context.options.signal?.throwIfAborted();
    await useOpenApi(kustomization.openapi, root);
    await this.#gather([...kustomization.resources, ...kustomization.bases], layer);
    for (const [paths, decode] of [
      [kustomization.configurations, decodeConfiguration],
      [kustomization.crds, configFromTypes],
    ] as const) {
      for (const path of paths) {
        layer.config = mergeConfigs(
          layer.config,
          decode((await root.readDocuments(path, 'kubectl'))[0], path.place),
          path.place,
        );
      }
    }

    for (const [kind, generator] of generatorsOf(kustomization, this.#namespace, root))
      await this.#generate(layer, generator, this.#builtIn(kind));
    for (const config of await this.#pluginConfigs(kustomization.generators)) {
      await this.#generate(
        layer,
        await (await import('./plugins/load.js')).loadGenerator(config, root),
        originOfPlugin(config),
      );
    }
    for (const path of kustomization.components) await this.#include(path, 'Component', layer);

    for (const [kind, transform] of transformsOf(kustomization, layer.config, root))
      await this.#run(layer, await transform, this.#builtIn(kind));
    await this.#runTransformers(layer);
    for (const config of await this.#pluginConfigs(kustomization.validators)) {
      await (await import('./plugins/load.js')).validate(layer.resources, config, root);
    }
    for (const each of kustomization.vars) addVar(layer.vars, bindVar(each, layer.resources, root.context.names));
  }

  async #gather(paths: readonly Located[], layer: Layer): Promise<void> {
    for (const path of paths) {
      const objects = await this.#readObjects(path);
      const inner = objects === undefined ? await this.#include(path, 'Kustomization', emptyLayer()) : undefined;
      for (const resource of objects ?? inner!.resources) {
        resource.includers.push(path.place);
        layer.resources.push(resource);
      }
      if (inner === undefined) continue;
      layer.config = mergeConfigs(layer.config, inner.config, path.place);
      for (const bound of inner.vars.values()) addVar(layer.vars, bound);
    }
    if (paths.length > 0) checkDistinct(layer.resources);
  }

  /** The objects of a file. It gives `undefined` for a base. A URL that may be either is tried as a file first. */
  async #readObjects(path: Located): Promise<Resource[] | undefined> {
    const root = this.#root;
    const type = root.typeOf(path.text);
    const url = type === undefined ? parseRepoUrl(path.text) : undefined;
    if (type === 'folder' || url?.isCertain === true) return undefined;
    try {
      const resources = toResources(await root.readDocuments(path, 'kustomize'), root.context);
      // kustomize describes a URL as a repository's if it can be read as one, and otherwise tidies it as a path.
      const origin =
        url === undefined
          ? originAt(root.origin, path.text)
          : originAt({ path: '', repo: url.repo, ref: url.ref }, url.path);
      for (const resource of resources) this.#noteOrigin(resource, origin);
      return resources;
    } catch (error) {
      if (url === undefined || /\.(?:ya?ml|json)(?:\?|$)/.test(path.text) || !isManifestError(error)) throw error;
      return undefined;
    }
  }

  async #include(path: Located, kind: 'Kustomization' | 'Component', layer: Layer): Promise<Layer> {
    const root = await this.#root.enter(path);
    try {
      const kustomization = readKustomization(root);
      if ((kustomization.kind.text || 'Kustomization') !== kind) {
        const fix =
          kind === 'Component'
            ? 'only a Component belongs under "components"'
            : 'a Component belongs under "components"';
        throw errorAt(kustomization.kind.place, `this is not a ${kind}; ${fix}`);
      }
      await new LayerBuilder(kustomization, root, this.#namespace).addTo(layer);
      return layer;
    } catch (error) {
      if (!isManifestError(error)) throw error;
      const { file, line } = locate(path.place);
      const link = error.problem.includes('; included by ') ? ', by' : '; included by';
      throw new ManifestError(`${error.problem}${link} ${file}${line === undefined ? '' : `:${line}`}`, error, {
        cause: error.cause,
      });
    }
  }

  /** The objects that entries of `generators`, `transformers` or `validators` name. As in kustomize, inline ones come first. */
  async #pluginConfigs(entries: readonly Located[]): Promise<Resource[]> {
    const root = this.#root;
    const inline = entries.filter((entry) => isInline(entry, root));
    const configs = emptyLayer();
    configs.resources = inline.flatMap((entry) =>
      toResources(root.parse(inlineFile(entry), 'kustomize'), root.context),
    );
    for (const config of configs.resources) config.origin = originAt(root.origin, this.#kustomization.fileName);
    await this.#gather(
      entries.filter((entry) => !inline.includes(entry)),
      configs,
    );
    return configs.resources;
  }

  /** A function runs in its place among the entries of `transformers`. */
  async #runTransformers(layer: Layer): Promise<void> {
    const root = this.#root;
    let pending: Located[] = [];
    for (const [index, entry] of [...this.#kustomization.transformers, undefined].entries()) {
      const code = this.#kustomization.functions?.get(index);
      if (entry !== undefined && code === undefined) {
        pending.push(entry);
        continue;
      }
      for (const config of await this.#pluginConfigs(pending)) {
        await this.#run(
          layer,
          await (await import('./plugins/load.js')).loadTransformer(config, root),
          originOfPlugin(config),
        );
      }
      pending = [];
      if (code !== undefined) await this.#run(layer, code, this.#builtIn('Function'));
    }
  }

  async #generate({ resources }: Layer, generator: Generator, origin: Origin): Promise<void> {
    for (const generated of await generator()) {
      generated.resource.origin = origin;
      absorb(resources, generated, this.#root.context);
    }
  }

  async #run({ resources }: Layer, transform: Transform, origin: Origin): Promise<void> {
    await transform(resources);
    if (transform.mindsNames !== true) this.#root.context.names.reset();
    for (const resource of this.#root.context.buildMetadata.size > 0 ? resources : []) {
      // An object with no origin is taken for the transformer's own work.
      if (resource.origin === undefined) resource.origin = origin;
      else resource.transformations.push(origin);
      resource.settleAnnotations();
    }
  }

  #noteOrigin(resource: Resource, origin: Origin): void {
    resource.origin = origin;
    if (this.#root.context.buildMetadata.size > 0) ensureMapping(resource.metadata, 'annotations');
  }

  #builtIn(kind: string): Origin {
    return {
      ...originAt(this.#root.origin, this.#kustomization.fileName),
      configuredBy: { apiVersion: 'builtin', kind },
    };
  }
}

function originOfPlugin({ origin, apiVersion, kind, name, namespace }: Resource): Origin {
  return { path: '', ...origin, configuredBy: { apiVersion, kind, name, namespace } };
}
