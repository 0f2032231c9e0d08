// kustomize's `ImageTagTransformer`.
import type { ImageConfig } from '../config/shapes.js';
import { recordWrite } from '../resource/history.js';
import { compilePattern, type Matcher } from '../resource/pattern.js';
import type { Transformer } from '../resource/resmap.js';
import type { ImageIndex } from './image-index.js';

const TAG_AND_DIGEST = '(:[a-zA-Z0-9_.{}-]*)?(@sha256:[a-zA-Z0-9_.{}-]*)?$';
const WRITING_FIELDS = ['newName', 'tagSuffix', 'newTag', 'digest'] as const;
const PLAIN_NAME = /^[\w./:@-]*$/;

/** The transformer for one item of `images`. The items of one kustomization share one index. */
export async function setImage(config: ImageConfig, images: ImageIndex): Promise<Transformer> {
  const matches = await matcherFor(config);
  const { text: name } = config.name;
  const causes = WRITING_FIELDS.filter((field) => config[field] !== '').map(config.placeOf);
  return (resources) => {
    for (const [image, visits] of images.find(resources, PLAIN_NAME.test(name) ? name : '')) {
      for (let visit = 0; visit < visits && matches(image.text); visit++) {
        images.set(image, updated(image.text, config));
        if (visit === 0) for (const cause of causes) recordWrite(image, cause);
      }
    }
  };
}

/** kustomize reads an image's name as a regular expression. A plain name cannot backtrack, so it does not need RE2. */
async function matcherFor({ name }: ImageConfig): Promise<Matcher> {
  const source = `^${name.text}${TAG_AND_DIGEST}`;
  if (!PLAIN_NAME.test(name.text)) return compilePattern(source, 'anywhere', name.place);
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
