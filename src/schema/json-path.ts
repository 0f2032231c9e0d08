// The JSON paths by which a CRD names a field of its schema: in `selectableFields`, and in a CEL rule's `fieldPath`.
import { getOwn } from '../core/json/data.js';
import type { OpenApiSchema } from './open-api.js';

/** The names in a path such as `.spec.labels['app.kubernetes.io/name']`, or `undefined` if the text is no such path. */
export function stepsOfJsonPath(jsonPath: string): string[] | undefined {
  const steps = [...jsonPath.matchAll(/\.([^.[\]]+)|\['((?:[^'\\]|\\.)*)'\]/gy)];
  const isWhole = steps.map(([step]) => step).join('') === jsonPath;
  return isWhole ? steps.map(([, plain, quoted]) => plain ?? quoted!.replace(/\\(.)/g, '$1')) : undefined;
}

/** The schema at a path, or `undefined` if the path leads to none. */
export function schemaAtJsonPath(jsonPath: string, root: OpenApiSchema): OpenApiSchema | undefined {
  return stepsOfJsonPath(jsonPath)?.reduce<OpenApiSchema | undefined>((schema, name) => {
    const { properties = {}, additionalProperties: entries } = schema ?? {};
    if (Object.keys(properties).length > 0) return getOwn(properties, name);
    return typeof entries === 'boolean' ? {} : entries;
  }, root);
}
