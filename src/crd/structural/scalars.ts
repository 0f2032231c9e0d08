// The keywords of strings and numbers, written so that the server's validator reads them as JSON Schema does.
import { stringFormatNamed } from '../../check/custom/string-formats.js';
import type { OpenApiSchema } from '../../schema/open-api.js';
import { type Loss, lostCheck } from '../problems.js';
import type { JsonSchema } from './json-schema.js';
import { pick, restricted } from './keywords.js';
import { goPatternOf } from './patterns.js';

export type Lose = (loss: Loss) => void;

/** The server means something else by these than JSON Schema does: its `duration` is Go's, and `my-host` is no `hostname`. */
const FALSE_FRIENDS = new Set(['duration', 'hostname']);

/** The server lets a list through in the place of a string that has a format. No list fits these limits. */
const NO_LIST = { minItems: 1, maxItems: 0 };

const BASE64 = '^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$';
/** The server's `uri` also takes a bare path. */
const HAS_SCHEME = '^[A-Za-z][A-Za-z0-9+.-]*:';

export function stringSchema(json: JsonSchema, lose: Lose): OpenApiSchema {
  const { format, pattern = json['contentEncoding'] === 'base64' ? BASE64 : undefined } = json;
  const schema: OpenApiSchema = { type: 'string', ...pick(json, (keyword) => /^(?:m..Length|enum)$/.test(keyword)) };
  const inGo = pattern === undefined ? undefined : goPatternOf(pattern);
  if (typeof inGo === 'object') lose(inGo);
  else if (inGo !== undefined) schema.pattern = inGo;
  if (format === undefined) return schema;

  // A library that gives a pattern beside a format has said all in the pattern.
  const hasPattern = pattern !== undefined || json.allOf?.some((part) => part.pattern !== undefined) === true;
  if (stringFormatNamed(format) === undefined) {
    if (!hasPattern) lose(lostCheck(`the format "${format}"`, 'write it as a pattern'));
  } else if (!hasPattern || !FALSE_FRIENDS.has(format)) {
    Object.assign(schema, { format }, NO_LIST);
  }
  return format === 'uri' ? restricted(schema, { pattern: HAS_SCHEME }) : schema;
}

export function numberSchema(json: JsonSchema, lose: Lose): OpenApiSchema {
  const isInteger = json.type === 'integer' || json.enum?.every(Number.isInteger) === true;
  let schema: OpenApiSchema = {
    type: isInteger ? 'integer' : 'number',
    ...pick(json, (keyword) => /^(?:format|enum)$/.test(keyword)),
  };
  // The server converts a value to the type of each choice, so 1.7 would pass as 1.
  if (!isInteger && json.enum?.some(Number.isInteger)) lose(lostCheck('a choice among whole numbers and fractions'));
  for (const [side, exclusive] of [
    ['minimum', 'exclusiveMinimum'],
    ['maximum', 'exclusiveMaximum'],
  ] as const)
    for (const keyword of [side, exclusive])
      if (json[keyword] !== undefined)
        schema = restricted(schema, boundOf(side, json[keyword], keyword === exclusive, isInteger));
  const { multipleOf } = json;
  if (multipleOf === undefined) return schema;
  if (Number.isInteger(multipleOf)) return { ...schema, multipleOf };
  lose(
    lostCheck(
      `a multiple of ${multipleOf}, which the server rounds down for a whole number`,
      'count in a smaller unit',
    ),
  );
  return schema;
}

/** The server cuts the decimals off a limit before it compares a whole number with it, so 0 would pass `minimum: 0.5`. */
function boundOf(side: 'minimum' | 'maximum', limit: number, isExclusive: boolean, isInteger: boolean): OpenApiSchema {
  const isMinimum = side === 'minimum';
  const bound = (exclusive: boolean): OpenApiSchema => ({
    [side]: limit,
    ...(exclusive && { [isMinimum ? 'exclusiveMinimum' : 'exclusiveMaximum']: true }),
  });
  if (Number.isInteger(limit)) return bound(isExclusive);
  if (isInteger) return { [side]: (isMinimum ? Math.ceil(limit) : Math.floor(limit)) + 0 };
  // Only one kind of bound is right for whole numbers. The limit itself is then let in, or kept out, by name.
  const mustBeExclusive = isMinimum === limit > 0;
  if (mustBeExclusive === isExclusive) return bound(isExclusive);
  return isExclusive ? { ...bound(false), not: { enum: [limit] } } : { anyOf: [bound(true), { enum: [limit] }] };
}
