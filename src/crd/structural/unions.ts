// Makes one structural schema of a union's branches, or of an intersection's parts.
import { getOwn, type Json, jsonEqual, setOwn } from '../../core/json/data.js';
import type { OpenApiSchema } from '../../schema/open-api.js';
import { SchemaNode } from '../../schema/schema-node.js';
import { type Loss, lostChange, lostCheck } from '../problems.js';
import { anything, areAlike, isEmpty, pick, restricted, shapeOf, valuesOf } from './keywords.js';

/** Notes a loss at the union, or at one of its fields. */
type Lose = (loss: Loss, ...field: string[]) => void;
type Junctor = 'anyOf' | 'oneOf';

/** What holds for the whole union, though a library may write it on a branch. */
const OF_THE_UNION = new Set(['default', 'description', 'nullable']);

export function unionOf(all: readonly OpenApiSchema[], junctor: Junctor, lose: Lose): OpenApiSchema {
  const nulls = all.filter(({ type, nullable }) => type === 'null' || nullable).length;
  const branches = all
    .filter(({ type }) => type !== 'null')
    .map((each) => pick(each, (keyword) => !OF_THE_UNION.has(keyword)));
  if (branches.length === 0) return { type: 'null' };
  const withDefault = all.find((branch) => branch.default !== undefined);
  return {
    ...(merged(branches, junctor, lose) ?? unknownInPlaceOf(branches, lose, describeUnion(branches))),
    ...descriptionOf(all),
    ...(withDefault && { default: withDefault.default! }),
    ...((junctor === 'oneOf' ? nulls === 1 : nulls > 0) && { nullable: true }),
  };
}

/** Gives up on a value's shape. The server then keeps whatever is there, for a webhook to judge. */
export function unknownInPlaceOf(parts: readonly OpenApiSchema[], lose: Lose, loss: Loss): OpenApiSchema {
  lose(loss);
  for (const inside of parts.flatMap(lossesInside)) lose(inside);
  return anything();
}

/** What would go with a schema's shape, and no validating webhook would make up for. */
export function lossesInside(schema: OpenApiSchema): Loss[] {
  const losses: Loss[] = [];
  const place = 'inside a value whose shape it cannot describe';
  new SchemaNode(schema).walk(({ schema: each, parent }) => {
    if (parent !== undefined && each.default !== undefined)
      losses.push(lostChange(`a default ${place}`, 'make that field optional'));
    if (each['x-kubernetes-validations'] || each['x-kubernetes-list-type'])
      losses.push(lostChange(`a CEL rule or a list's keys ${place}`, 'write a refinement instead'));
  });
  return losses;
}

function describeUnion(branches: readonly OpenApiSchema[]): Loss {
  const types = [...new Set(branches.map(({ type = 'mixed' }) => type))];
  if (types.join() === 'object')
    return lostCheck(
      'this union of objects',
      'give each a fixed set of fields, and a required one with a constant of its own',
    );
  const instead =
    types.toSorted().join() === 'number,string'
      ? 'make the number an integer, as with z.int(), or embed a quantity with fieldOf()'
      : 'give each choice an optional field of its own';
  return lostCheck(`this union of ${types.join(' and ')} values`, instead);
}

function descriptionOf(schemas: readonly OpenApiSchema[]): OpenApiSchema {
  const texts = new Set(schemas.flatMap(({ description }) => description ?? []));
  return texts.size === 0 ? {} : { description: [...texts].join('\n') };
}

function merged(branches: readonly OpenApiSchema[], junctor: Junctor, lose: Lose): OpenApiSchema | undefined {
  if (branches.length === 1) return branches[0];
  if (branches.every(({ type }) => type === 'object')) {
    const union = objectUnion(branches, lose);
    if (union !== undefined) return union;
  }
  if (!areAlike(branches.map(shapeOf))) return intOrString(branches, junctor, lose);
  const [shape, values] = [shapeOf(branches[0]!), branches.map(valuesOf)];
  const choices = choicesOf(values);
  if (choices !== undefined && (junctor === 'anyOf' || new Set(choices).size === choices.length))
    return { ...shape, enum: [...new Set(choices)] };
  return junctor === 'anyOf' && values.some(isEmpty) ? shape : { ...shape, [junctor]: values };
}

/** All the choices of some restrictions, if each is an `enum` and nothing else. */
function choicesOf(values: readonly OpenApiSchema[]): unknown[] | undefined {
  return values.every((each) => Object.keys(each).join() === 'enum') ? values.flatMap((each) => each.enum!) : undefined;
}

/** No junctor may name a type, so both sides' keywords stand together, and each must pass the other side's values. */
function intOrString(branches: readonly OpenApiSchema[], junctor: Junctor, lose: Lose): OpenApiSchema | undefined {
  const sides = ['integer', 'string'].map((type) => branches.filter((branch) => branch.type === type));
  if (sides.some((side) => side.length === 0) || sides.flat().length < branches.length) return undefined;
  if (branches.some((branch) => Object.keys(shapeOf(branch)).length > 1)) return undefined;
  const values = sides.map((side) => forOneType(valuesOf(merged(side, junctor, lose)!)));
  if (values.includes(undefined)) return undefined;
  return (values as OpenApiSchema[]).reduce(restricted, { 'x-kubernetes-int-or-string': true });
}

/** Rewrites restrictions so that a value of another type passes them, or gives `undefined` if that cannot be done. */
function forOneType({ enum: choices, anyOf, allOf, ...rest }: OpenApiSchema): OpenApiSchema | undefined {
  if (rest.oneOf || rest.not || rest.format) return undefined;
  const own: OpenApiSchema = rest;
  for (const [junctor, parts] of Object.entries({ anyOf, allOf })) {
    const rewritten = parts?.map(forOneType);
    if (rewritten?.includes(undefined)) return undefined;
    if (rewritten !== undefined) own[junctor] = rewritten;
  }
  if (choices === undefined) return own;
  if (typeof choices[0] === 'number')
    return restricted(own, { anyOf: (choices as number[]).map((choice) => ({ minimum: choice, maximum: choice })) });
  const words = (choices as string[]).map((choice) => choice.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return restricted(own, { pattern: `^(?:${words.join('|')})$` });
}

/** The object has the fields of all branches. Each entry of `oneOf` restricts its own, and forbids the others. */
function objectUnion(branches: readonly OpenApiSchema[], lose: Lose): OpenApiSchema | undefined {
  const isPlain = (branch: OpenApiSchema): boolean =>
    Object.keys(shapeOf(branch)).every((keyword) => /^(?:type|properties|x-kubernetes-validations)$/.test(keyword));
  const areDistinct = branches.every((one, index) => branches.slice(0, index).every((other) => exclude(one, other)));
  if (!areDistinct || !branches.every(isPlain)) return undefined;
  if (branches.some((branch) => branch['x-kubernetes-validations']))
    lose(lostChange('a CEL rule on one branch of a union', 'put the rule on the union, and test the branch in it'));

  const names = [...new Set(branches.flatMap(({ properties = {} }) => Object.keys(properties)))];
  const properties: Record<string, OpenApiSchema> = {};
  const ownValues = new Set<string>();
  for (const name of names) {
    const fields = branches.map((branch) => getOwn(branch.properties, name)).filter((field) => field !== undefined);
    const isShared =
      fields.length === branches.length && fields.every((each) => jsonEqual(each.default, fields[0]!.default));
    if (!isShared && fields.some((field) => field.default !== undefined))
      lose(
        lostChange(
          'a default that only some branches of a union have',
          "move the field into an object of that branch's own, or make it optional",
        ),
        name,
      );
    let field = fields[0]!;
    if (!areAlike(fields.map((each) => pick(shapeOf(each), (keyword) => keyword !== 'default')))) {
      const loss = lostCheck(
        'a field whose type or options differ between the branches of a union',
        'give each its own name',
      );
      field = unknownInPlaceOf(fields, (each) => lose(each, name), loss);
      if (isShared && fields[0]!.default !== undefined) field.default = fields[0]!.default;
    } else if (!areAlike(fields)) {
      const choices = choicesOf(fields.map(valuesOf));
      field = { ...shapeOf(field), ...(choices && { enum: [...new Set(choices)] }) };
      ownValues.add(name);
    }
    setOwn(properties, name, { ...field, ...descriptionOf(fields) });
  }
  const required = names.filter((name) => branches.every((branch) => branch.required?.includes(name)));
  const oneOf = branches.map((branch) => {
    const values = valuesOf({ ...branch, properties: pick(branch.properties ?? {}, (name) => ownValues.has(name)) });
    const foreign = names.filter((name) => getOwn(branch.properties, name) === undefined);
    return foreign.length === 0
      ? values
      : restricted(values, { not: { anyOf: foreign.map((name) => ({ required: [name] })) } });
  });
  return { type: 'object', properties, ...(required.length > 0 && { required }), oneOf };
}

/** Whether no value fits both branches: they require different constants in one field, or each a field that the other lacks. */
function exclude(one: OpenApiSchema, other: OpenApiSchema): boolean {
  const hasOwnField = (owner: OpenApiSchema, rival: OpenApiSchema): boolean =>
    owner.required?.some((name) => getOwn(rival.properties, name) === undefined) === true;
  const isDiscriminator = (name: string): boolean => {
    const [ours, theirs] = [one, other].map((branch) => getOwn(branch.properties, name)?.enum);
    return ours !== undefined && theirs !== undefined && !ours.some((choice) => theirs.includes(choice));
  };
  const required = [...(one.required ?? []), ...(other.required ?? [])];
  return required.some(isDiscriminator) || (hasOwnField(one, other) && hasOwnField(other, one));
}

export function intersectionOf(one: OpenApiSchema, other: OpenApiSchema, lose: Lose): OpenApiSchema {
  if (areAlike([one, other].map(shapeOf))) return restricted(one, valuesOf(other));
  const isPlain = (part: OpenApiSchema): boolean =>
    part.type === 'object' &&
    Object.keys(part).every((keyword) => /^(?:type|properties|required|description)$/.test(keyword));
  const agree = Object.entries(one.properties ?? {}).every(([name, field]) =>
    jsonEqual(field as Json, (getOwn(other.properties, name) ?? field) as Json),
  );
  if (!isPlain(one) || !isPlain(other) || !agree)
    return unknownInPlaceOf([one, other], lose, lostCheck('this intersection', 'write it as one schema'));
  const required = [...new Set([...(one.required ?? []), ...(other.required ?? [])])];
  return {
    ...one,
    ...other,
    properties: { ...one.properties, ...other.properties },
    ...(required.length > 0 && { required }),
  };
}
