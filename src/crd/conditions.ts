// What `conditions: true` adds to a status. The limits are those of apimachinery's `metav1.Condition`.
import { isJsonObject } from '../core/json/data.js';
import type { OpenApiSchema } from '../schema/open-api.js';
import type { Problems } from './problems.js';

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
          maxLength: 316,
          pattern:
            '^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]$',
        },
        status: { description: 'Whether it holds.', type: 'string', enum: ['True', 'False', 'Unknown'] },
        reason: {
          description: 'Why, as one word in CamelCase.',
          type: 'string',
          maxLength: 1024,
          pattern: '^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$',
        },
        message: { description: 'Why, for people.', type: 'string', maxLength: 32_768 },
        lastTransitionTime: { description: 'When the status last changed.', type: 'string', format: 'date-time' },
        observedGeneration: generation('The metadata.generation that this condition is about.'),
      },
    },
  },
};

export function withConditions(status: OpenApiSchema | undefined, problems: Problems): OpenApiSchema {
  for (const name of Object.keys(FIELDS))
    if (status?.properties?.[name] !== undefined)
      problems.add(['status', name], 'is added by conditions: true; take it out of the schema');
  return { type: 'object', ...status, properties: { ...status?.properties, ...structuredClone(FIELDS) } };
}

/** The part of a status that the author's own schema describes. */
export function withoutConditions(status: unknown): unknown {
  if (!isJsonObject(status)) return status;
  return Object.fromEntries(Object.entries(status).filter(([name]) => !Object.hasOwn(FIELDS, name)));
}
