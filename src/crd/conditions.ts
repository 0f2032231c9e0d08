// The standard conditions of a status.
import { isJsonObject } from '../core/json/data.js';
import type { OpenApiSchema } from '../schema/open-api.js';
import { CONDITION_LIMITS } from '../status/conditions.js';
import { readSchema } from './libraries/read-schema.js';
import type { ResourceOptions } from './options.js';
import { Problems } from './problems.js';
import { PRESERVE } from './structural/keywords.js';

const generation = (description: string): OpenApiSchema => ({
  description,
  type: 'integer',
  format: 'int64',
  minimum: 0,
});

const FIELDS: Readonly<Record<string, OpenApiSchema>> = {
  observedGeneration: generation('The metadata.generation that this status is about.'),
  conditions: {
    description: 'What the controller last found, with one entry for each type.',
    type: 'array',
    'x-kubernetes-list-type': 'map',
    'x-kubernetes-list-map-keys': ['type'],
    items: {
      type: 'object',
      required: ['type', 'status', 'reason', 'message', 'lastTransitionTime'],
      properties: {
        type: {
          description: 'What the condition is about, such as Ready.',
          type: 'string',
          ...CONDITION_LIMITS.type,
        },
        status: { description: 'Whether it holds.', type: 'string', enum: ['True', 'False', 'Unknown'] },
        reason: {
          description: 'Why, as one word in CamelCase.',
          type: 'string',
          ...CONDITION_LIMITS.reason,
        },
        message: { description: 'Why, for people.', type: 'string', ...CONDITION_LIMITS.message },
        lastTransitionTime: { description: 'When the status last changed.', type: 'string', format: 'date-time' },
        observedGeneration: generation('The metadata.generation that this condition is about.'),
      },
    },
  },
};

/** A status schema with what the `conditions` option, or its absence, adds. */
export function statusSchemaOf(
  own: OpenApiSchema | undefined,
  { conditions }: ResourceOptions,
  problems: Problems,
): OpenApiSchema | undefined {
  if (conditions === undefined) return withRoomForConditions(own);
  return conditions ? withConditions(own, problems) : own;
}

/** The names of the fields that `statusSchemaOf` adds. */
export function addedStatusFields(options: ResourceOptions): string[] {
  const unreported = new Problems();
  const own = options.status && readSchema(options.status, 'status', unreported);
  const all = Object.keys(statusSchemaOf(own, options, unreported)?.properties ?? {});
  return all.filter((name) => !Object.hasOwn(own?.properties ?? {}, name));
}

function withConditions(status: OpenApiSchema | undefined, problems: Problems): OpenApiSchema {
  for (const name of Object.keys(FIELDS))
    if (status?.properties?.[name] !== undefined)
      problems.add(['status', name], 'is added by conditions: true; take it out of the schema');
  return { type: 'object', ...status, properties: { ...status?.properties, ...structuredClone(FIELDS) } };
}

/** Without the `conditions` option, a status of fixed fields still gets a place for what `status.condition` writes. */
function withRoomForConditions(status: OpenApiSchema | undefined): OpenApiSchema | undefined {
  if (status?.properties === undefined || status[PRESERVE] || 'conditions' in status.properties) return status;
  return { ...status, properties: { ...status.properties, conditions: structuredClone(FIELDS['conditions']!) } };
}

/** The part of a status that the author's own schema describes. */
export function ownPartOf(status: unknown, added: readonly string[]): unknown {
  if (!isJsonObject(status)) return status;
  return Object.fromEntries(Object.entries(status).filter(([name]) => !added.includes(name)));
}
