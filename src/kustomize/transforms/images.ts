import { errorAt, type YamlNode } from '../../yaml/nodes.js';
import type { ImageConfig } from '../config/shapes.js';
import { type FieldSpec, visitFields } from '../field-spec.js';
import { compilePattern, type Matcher } from '../pattern.js';
import { child, describeType, isNull, setText } from '../tree.js';
import type { Transform } from './transform.js';

const TAG_AND_DIGEST = '(:[a-zA-Z0-9_.{}-]*)?(@sha256:[a-zA-Z0-9_.{}-]*)?$';

/** One item of `images`. It acts on `containers` at any depth and then on the field specs, so on most images twice. */
export async function setImage(config: ImageConfig, specs: readonly FieldSpec[]): Promise<Transform> {
  const matches = await matcherFor(config);
  const update = (image: YamlNode): void => {
    if (image.type !== 'scalar') throw errorAt(image, `an image must be a string, not ${describeType(image)}`);
    if (!isNull(image) && matches(image.text)) setText(image, updated(image.text, config));
  };
  const search = (node: YamlNode, key?: string): void => {
    if (node.type === 'mapping') return node.entries.forEach(search);
    for (const item of node.type === 'sequence' ? node.items : []) {
      search(item);
      const image = key === 'containers' || key === 'initContainers' ? child(item, 'image') : undefined;
      if (image !== undefined) update(image);
    }
    return undefined;
  };
  return (resources) => {
    for (const resource of resources) {
      // A definition's schema has properties of these names.
      if (resource.kind === 'CustomResourceDefinition') continue;
      search(resource.node);
      visitFields(resource, specs, undefined, update);
    }
  };
}

/** The name is a regular expression. One that has only the characters of a name is safe to run natively. */
async function matcherFor({ name }: ImageConfig): Promise<Matcher> {
  const source = `^${name.text}${TAG_AND_DIGEST}`;
  if (!/^[\w./:@-]*$/.test(name.text)) return compilePattern(source, 'anywhere', name.place);
  const native = new RegExp(source);
  return (text) => native.test(text);
}

export function splitImage(image: string): { name: string; tag: string; digest: string } {
  // A colon before the first slash starts a registry's port, and not a tag.
  const registry = image.slice(0, Math.max(image.indexOf('/'), 0));
  const [, path, tag = '', digest = ''] = /^([^:@]*)(?::([^@]*))?(?:@(.*))?$/s.exec(image.slice(registry.length))!;
  return { name: registry + path, tag, digest };
}

function updated(image: string, config: ImageConfig): string {
  const old = splitImage(image);
  let { tag, digest } = old;
  if (config.newTag !== '' || config.digest !== '') [tag, digest] = [config.newTag, config.digest];
  else if (config.tagSuffix !== '') [tag, digest] = [tag + config.tagSuffix, ''];
  return `${config.newName || old.name}${tag && `:${tag}`}${digest && `@${digest}`}`;
}
