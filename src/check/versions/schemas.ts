// The built-in schemas as each version of Kubernetes has them: the newest, with the differences in the history.
import { getOwn } from '../../core/json/data.js';
import { builtInSchemaNamed } from '../../schema/built-in.js';
import type { OpenApiSchema, SchemaLookup } from '../../schema/open-api.js';
import { CHANGED_FIELDS, REMOVED_TYPES } from './generated/history.js';

const lookUps = new Map<number, SchemaLookup>();

/** The decoder caches by identity, so each version has one look-up function, which always returns the same schema objects. */
export function schemasOfVersion(minorVersion: number): SchemaLookup {
  if (!lookUps.has(minorVersion)) {
    const schemas = new Map<string, OpenApiSchema | undefined>();
    lookUps.set(minorVersion, (type) => {
      if (!schemas.has(type)) schemas.set(type, schemaInVersion(type, minorVersion));
      return schemas.get(type);
    });
  }
  return lookUps.get(minorVersion)!;
}

function schemaInVersion(type: string, minorVersion: number): OpenApiSchema | undefined {
  const newest = getOwn(REMOVED_TYPES, type) ?? builtInSchemaNamed(type);
  const changes = getOwn(CHANGED_FIELDS, type);
  if (changes === undefined) return newest;
  const properties = { ...newest!.properties };
  for (const [name, { added = 0, removed = Infinity, schema }] of Object.entries(changes)) {
    if (minorVersion < added || minorVersion >= removed) delete properties[name];
    else if (schema !== undefined) properties[name] = schema;
  }
  return { ...newest, properties };
}

/** Why a version's type lacks a field, if another version has it. */
export function explainAbsentField(type: string, name: string, minorVersion: number): string | undefined {
  const history = getOwn(getOwn(CHANGED_FIELDS, type), name);
  if (history === undefined) return undefined;
  const { added = 0, removed } = history;
  const change = minorVersion < added ? `added in 1.${added}` : `removed in 1.${removed}`;
  return `Kubernetes 1.${minorVersion} has no such field; it was ${change}`;
}
