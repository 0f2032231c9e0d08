// Values for a slot: plausible ones, which are mostly valid, and odd ones, which have the right type and test a rule.
import { ANY_PART, fieldsOf, type Slot, slotBelow, unionOf } from './slots.js';
import * as vocabulary from './vocabulary.js';

/** Below this many levels, a new struct gets only the fields that it needs. */
const OPTIONAL_DEPTH = 2;

const MISSPELLINGS: ((text: string) => string)[] = [
  (text) => text.toUpperCase(),
  (text) => text.toLowerCase(),
  (text) => text.slice(1),
  (text) => text.slice(0, -1),
  ...['-', '.', '/', ' ', 'x', '/..', '_1'].map((end) => (text) => text + end),
  ...['-', '.', '/', ' ', '1', '*.', 'a.example/'].map((start) => (text) => start + text),
];

export function valuesFrom({ pick, chance, some }) {
  function plausible(slot: Slot, depth = 0) {
    const { field, type, schema } = slot;
    const part = () => plausible(slotBelow(slot, ANY_PART)!, depth + 1);
    if (schema.enum) return pick(schema.enum);
    if (type === 'Quantity') return pick(vocabulary.QUANTITIES);
    if (type === 'IntOrString') return pick(/[pP]ort$/.test(field) ? [80, 8080, 'http'] : [1, 2, '25%']);
    if (type === 'Time') return '2025-03-01T10:00:00Z';
    if (schema.format === 'byte') return pick(['YQ==', 'e30=']);
    if (schema.items) return chance(4) ? some(part) : [part()];
    if (schema.additionalProperties) return Object.fromEntries(some(() => [plausibleKey(slot), part()]));
    if (schema.type === 'object') return struct(slot, depth);
    if (schema.type === 'string') return pick(vocabulary.textsFor(field));
    if (schema.type === 'boolean') return chance(2);
    return schema.type === undefined ? anyJson() : pick(vocabulary.numbersFor(field));
  }

  function struct(slot: Slot, depth: number) {
    const [fields, union] = [fieldsOf(slot), unionOf(slot)];
    const isWanted = (name: string) =>
      slot.schema.required?.includes(name) ||
      vocabulary.USUALLY_NEEDED.test(`${slot.type}.${name}`) ||
      (depth < OPTIONAL_DEPTH && chance(fields.length + 1));
    const names = fields.filter((name) => !union.includes(name) && isWanted(name));
    if (union.length > 0) names.push(pick(union));
    return Object.fromEntries(names.map((name) => [name, plausible(slotBelow(slot, name)!, depth + 1)]));
  }

  /** `neighbours` are the object's other strings, which make duplicates and references. */
  function odd(slot: Slot, current, neighbours: string[]) {
    const { type, schema } = slot;
    if (type === 'Quantity') return pick(vocabulary.ODD_QUANTITIES);
    if (type === 'IntOrString' && chance(2)) return pick(vocabulary.ODD_PERCENTAGES);
    if (schema.format === 'byte') return pick(['', 'W10=', 'bnVsbA==']);
    if (schema.items) return chance(2) ? [] : Array.from({ length: pick([3, 4, 21, 33]) }, () => plausible(slot)[0]);
    if (schema.type === 'object') return {};
    if (typeof current === 'string') return oddText(current, neighbours);
    if (typeof current === 'boolean') return !current;
    if (typeof current !== 'number') return anyJson();
    return chance(5) ? current + pick([-1, 1]) : pick(vocabulary.ODD_NUMBERS);
  }

  const oddText = (text: string, neighbours: string[]): string =>
    pick([
      () => pick(MISSPELLINGS)(text),
      () => pick(MISSPELLINGS)(text),
      () => pick(vocabulary.ODD_TEXTS),
      () => pick(vocabulary.ODD_TEXTS),
      () => pick(vocabulary.ALL_TEXTS),
      () => pick(neighbours),
      () => text.padEnd(pick(vocabulary.ODD_LENGTHS), 'x'),
    ])();

  const plausibleKey = (slot: Slot): string => pick(vocabulary.keysFor(slot.field));
  const anyJson = () => structuredClone(pick(['web', '1', 1, 1.5, 2 ** 32, true, [], ['web'], {}, { name: 'web' }]));

  return { plausible, plausibleKey, odd, oddText, anyJson };
}
