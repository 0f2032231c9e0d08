// KRM functions that are programs: they read a ResourceList on standard input, and print one.
import type { Json, JsonObject } from '../../core/data.js';
import { errorAt, type MappingNode, type YamlNode } from '../../yaml/nodes.js';
import { writeDocuments } from '../../yaml/stringify.js';
import { listOf, optional, record, text } from '../config/decode.js';
import type { Generator } from '../generators/generated.js';
import { dataOf } from '../output.js';
import { toResources } from '../read-resources.js';
import { checkDistinct, refill, type Resource } from '../resource.js';
import type { Root } from '../root.js';
import type { Transform } from '../transforms/transform.js';
import { child, setString, textOf } from '../tree.js';

/** Ties an item that comes back to the resource that was sent. */
const ID = 'kustomize.config.k8s.io/id';
const functionSpec = record({ exec: optional(record({ path: text, args: listOf(text), envs: listOf(text) })) });

/** The annotation that makes a configuration a function's. */
export function functionSpecOf({ metadata }: Resource): YamlNode | undefined {
  const annotations = child(metadata, 'annotations');
  return child(annotations, 'config.kubernetes.io/function') ?? child(annotations, 'config.k8s.io/function');
}

export function execGenerator(config: Resource, root: Root): Generator {
  const run = prepare(config, root);
  return async () =>
    (await run([])).map((resource) => {
      resource.needsHash = /^(?:1|t|true)$/i.test(takeAnnotation(resource, 'kustomize.config.k8s.io/needs-hash'));
      return { resource, behavior: takeAnnotation(resource, 'kustomize.config.k8s.io/behavior') };
    });
}

export function execTransform(config: Resource, root: Root): Transform {
  const run = prepare(config, root);
  return async (resources) => {
    const sent = new Map(resources.map((resource, index) => [String(index), resource]));
    const items = [...sent].map(([id, resource]) => {
      const annotations = resource.settleAnnotations();
      for (const key of [ID, 'config.kubernetes.io/index', 'internal.config.kubernetes.io/index'])
        setString(annotations, key, id);
      return dataOf(resource.node, root.context);
    });
    const results = (await run(items)).map((result) => {
      const id = takeAnnotation(result, ID);
      const original = sent.get(id);
      sent.delete(id);
      return original === undefined ? result : Object.assign(original, { node: result.node });
    });
    refill(resources, results);
    checkDistinct(resources, config.place);
  };
}

function prepare(config: Resource, root: Root): (items: Json[]) => Promise<Resource[]> {
  const { context } = root;
  const annotation = functionSpecOf(config)!;
  const [spec] = root.parse({ file: 'the function annotation', content: textOf(annotation) }, 'kubectl');
  const { exec } = functionSpec(spec, { field: 'the function annotation', parent: annotation, strict: false });
  if (!exec?.path) throw errorAt(annotation, 'keelson runs only exec functions, and no containers');
  if (context.options.exec !== true)
    throw errorAt(annotation, 'an exec function needs --enable-alpha-plugins --enable-exec');
  const program = /[/\\]/.test(exec.path) ? context.host.join(root.folder, exec.path) : exec.path;
  const env = Object.fromEntries(
    exec.envs.filter((each) => each.includes('=')).map((each) => each.split(/=(.*)/s, 2) as [string, string]),
  );

  return async (items) => {
    const list: JsonObject = {
      apiVersion: 'config.kubernetes.io/v1',
      kind: 'ResourceList',
      items,
      functionConfig: dataOf(config.node, context),
    };
    const options = { cwd: root.folder, env, input: writeDocuments([list]) };
    const output = await context.outside(annotation, 'run the function', (system) =>
      system.run(program, exec.args, options),
    );
    const documents = root
      .parse({ file: `the output of ${exec.path}`, content: output }, 'kustomize')
      .flatMap((document) => {
        if (textOf(child(document, 'kind')) !== 'ResourceList') return [document];
        const returned = child(document, 'items');
        return returned?.type === 'sequence' ? returned.items : [];
      });
    return toResources(documents, context);
  };
}

function takeAnnotation(resource: Resource, key: string): string {
  const annotations: MappingNode = resource.settleAnnotations();
  const value = textOf(annotations.entries.get(key));
  annotations.entries.delete(key);
  return value;
}
