// The keywords for numbers. The server holds a whole number as an int64 where it fits, and any other as a float64.
import type { Json } from '../../core/json/data.js';
import { fitsInteger } from '../../schema/decode.js';
import type { OpenApiSchema } from '../../schema/open-api.js';

export function isNumber(value: Json): value is number | bigint {
  return typeof value === 'number' || typeof value === 'bigint';
}

/** What is wrong with a number, as the end of a sentence about it. The server ignores formats such as `int32`. */
export function problemOfNumber(value: number | bigint, schema: OpenApiSchema): string | undefined {
  const { minimum, maximum, multipleOf, exclusiveMinimum, exclusiveMaximum } = schema;
  // An integer is compared with a limit whose decimals are cut off: 1 passes `minimum: 1.5`. How Go cuts off a limit
  // beyond 64 bits depends on the processor, so such a limit is taken as its author meant it.
  const isInteger = fitsInteger(value, 64);
  const held = isInteger ? value : Number(value);
  const applied = (limit: number | bigint): number => (isInteger ? Math.trunc(Number(limit)) : Number(limit));
  if (minimum !== undefined && (exclusiveMinimum ? held <= applied(minimum) : held < applied(minimum)))
    return exclusiveMinimum ? `is not greater than ${minimum}` : `is less than ${minimum}`;
  if (maximum !== undefined && (exclusiveMaximum ? held >= applied(maximum) : held > applied(maximum)))
    return exclusiveMaximum ? `is not less than ${maximum}` : `is greater than ${maximum}`;
  if (multipleOf === undefined) return undefined;
  const factor = applied(multipleOf);
  if (factor <= 0)
    return `is refused, since the server reads the schema's multipleOf of ${multipleOf} as ${factor} here`;
  const isMultiple = isInteger ? BigInt(held) % BigInt(factor) === 0n : isRoughMultiple(Number(held), factor);
  return isMultiple ? undefined : `is not a multiple of ${multipleOf}`;
}

function isRoughMultiple(value: number, factor: number): boolean {
  const quotient = Math.abs(factor < 1 ? (1 / factor) * value : value / factor);
  return quotient <= Number.MAX_SAFE_INTEGER && Math.abs(quotient - Math.round(quotient)) <= 2e-9 * quotient;
}
