// Turns a server's OpenAPI documents into the files of src/schema/generated/.
import { compareBytewise } from '../src/core/json/data.js';
import { apiVersionOf, referenceOf } from '../src/schema/open-api.js';

/** The types that all groups share, such as ObjectMeta and Quantity, are filed under this group. */
const SHARED = { group: 'meta.k8s.io', prefix: 'io.k8s.apimachinery.' };

/** The text of each file, by its name: one for each API group, and an index of them. */
export function builtInSchemaFiles(documents, header) {
  const schemas = Object.entries(Object.assign({}, ...documents.map(({ components }) => components.schemas)));
  schemas.sort(([a], [b]) => compareBytewise(a, b));
  const groups = groupsOf(schemas);
  const stray = schemas.find(([name]) => !groups.some(({ prefix }) => name.startsWith(prefix)));
  if (stray !== undefined) throw new Error(`${stray[0]} belongs to no API group`);

  const files = groups.map(({ group, prefix }) => {
    const own = schemas.filter(([name]) => name.startsWith(prefix));
    return [`${group || 'core'}.ts`, `${header}\n${groupModule(own)}`];
  });
  return { ...Object.fromEntries(files), 'index.ts': `${header}\n${indexModule(groups)}` };
}

/** Each API group, with the prefix that its schemas' names share, such as `io.k8s.api.apps.`. */
function groupsOf(schemas) {
  const prefixes = new Map([[SHARED.group, SHARED.prefix]]);
  for (const [name, schema] of schemas.filter(([name]) => !name.startsWith(SHARED.prefix))) {
    for (const named of schema['x-kubernetes-group-version-kind'] ?? []) {
      const suffix = `${named.version}.${named.kind}`;
      const prefix = prefixes.get(named.group) ?? name.slice(0, -suffix.length);
      if (name !== prefix + suffix)
        throw new Error(`${name} is an unexpected name for ${apiVersionOf(named)} ${named.kind}`);
      prefixes.set(named.group, prefix);
    }
  }
  return [...prefixes].sort(([a], [b]) => compareBytewise(a, b)).map(([group, prefix]) => ({ group, prefix }));
}

/** The schemas are JSON text inside a function, which costs next to nothing until it is called. One is on each line, for diffs. */
function groupModule(schemas) {
  const lines = schemas.map(([name, schema]) => `${JSON.stringify(name)}:${JSON.stringify(compacted(schema))}`);
  return `export function json(): string {\n  return \`{\n${lines.join(',\n').replace(/[\\`]|\$\{/g, '\\$&')}\n}\`;\n}\n`;
}

function indexModule(groups) {
  const identifierOf = (group) =>
    (group || 'core').replace('.k8s.io', '').replace(/\W(.)/g, (_, first) => first.toUpperCase());
  return [
    ...groups.map(({ group }) => `import { json as ${identifierOf(group)} } from './${group || 'core'}.js';`),
    '',
    'export const GROUPS: readonly { group: string; prefix: string; json: () => string }[] = [',
    ...groups.map(({ group, prefix }) => `  { group: '${group}', prefix: '${prefix}', json: ${identifierOf(group)} },`),
    '];\n',
  ].join('\n');
}

/**
 * Drops descriptions, which are Kubernetes' own prose, and shortens each reference to a `$ref` with the bare name.
 * Every other keyword stays. A property that is itself called `description` or `$ref` is no keyword, and stays too.
 */
export function compacted(given) {
  const { description: _, ...schema } = given;
  const reference = referenceOf(schema);
  if (reference !== undefined) {
    if (schema.allOf?.length === 1) delete schema.allOf;
    if (schema.allOf === undefined) schema.$ref = reference;
  }
  for (const key of ['items', 'additionalProperties', 'not']) {
    if (typeof schema[key] === 'object') schema[key] = compacted(schema[key]);
  }
  for (const key of ['allOf', 'anyOf', 'oneOf']) schema[key] &&= schema[key].map(compacted);
  schema.properties &&= Object.fromEntries(
    Object.entries(schema.properties).map(([name, each]) => [name, compacted(each)]),
  );
  return schema;
}
