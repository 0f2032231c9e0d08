// The doc tags of the built-in kinds. The schemas' descriptions are Kubernetes' own prose, so only two facts are taken
// from them: that something is deprecated, and the literal value of a default.
import { KUBECTL_VERSION } from '../src/core/version.js';

const REFERENCE = `https://kubernetes.io/docs/reference/generated/kubernetes-api/v${/\d+\.\d+/.exec(KUBECTL_VERSION)[0]}/`;

/** A description also says "deprecated" of an annotation or of one enum value, in other words than these. */
const DEPRECATED = /\b(?:[Dd]eprecated|DEPRECATED)[:.]|\bThis (?:API|field) is deprecated|^[Dd]eprecated[A-Z]/;

/** Only a description's first statement of a default counts, since a later one gives an exception. */
const STATEMENT = /\b[Dd]efault(?:s|ed)?(?: value)?(?: is| to|:) +(.*)/;
/** The value must end that statement, or lead to an exception. So "Always if the tag is …" gives no default. */
const VALUE = /^("[^"]*"|`\w+`|[\w/%-]+(?:\.\w+)*)(?: seconds?| pod)?(?:\.?$|\.\s| ?\(| More info| if unset|, unless)/;

/** The reference's section for a type, such as `#podspec-v1-core`. `module` is a path such as `apps/v1`. */
export function linkTo(typeName, module) {
  const [group, version] = module.split('/');
  const anchor = [typeName.replace(/^Embedded/, ''), version, group === 'meta.k8s.io' ? 'meta' : group].join('-');
  return `${REFERENCE}#${anchor.toLowerCase().replaceAll('.', '-')}`;
}

export function tagsOf(schema) {
  const [description] = (schema.description ?? '').split('Possible enum values');
  const value = defaultOf(schema, description);
  return [...(DEPRECATED.test(description) ? ['@deprecated'] : []), ...(value ? [`@default ${value}`] : [])];
}

/** The default as a TypeScript literal. A schema's own `default` counts unless it is only Go's zero value. */
function defaultOf(schema, description) {
  if (schema.default && typeof schema.default !== 'object') return literalOf(schema.default);
  const [, stated] = VALUE.exec(STATEMENT.exec(description)?.[1] ?? '') ?? [];
  if (stated === undefined) return undefined;
  const word = stated.replace(/^["`]|["`]$/g, '');
  const isIntOrString = JSON.stringify(schema.allOf ?? '').includes('IntOrString');
  if (schema.type === 'boolean') return /^(?:true|false)$/.test(word) ? word : undefined;
  if (isIntOrString && /^\d+%$/.test(word)) return literalOf(word);
  if (schema.type === 'integer' || isIntOrString) return /^(\d+)s?$/.exec(word)?.[1].replace(/^0(?=\d)/, '0o');
  if (schema.type !== 'string') return undefined;
  const isValue = schema.enum?.includes(word) ?? (word !== stated ? !word.includes('`') : /^[A-Z/]/.test(word));
  return isValue ? literalOf(word) : undefined;
}

const literalOf = (value) => (typeof value === 'string' ? `'${value}'` : String(value));
