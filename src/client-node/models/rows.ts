// The compact notation in which the tables of `generated/` list a model's fields and an operation's parameters.

/** A field of a model, or a parameter of an operation. */
export interface Field {
  name: string;
  /** Its name on the wire. */
  baseName: string;
  isRequired: boolean;
  /** `T[]` is a list, and `T{}` a map. */
  type: string;
  format: string;
}

const FIELD = /([^\s=!:/]+)(?:=([^\s!:/]+))?(!)?(?::([^\s/]+))?(?:\/(\S+))?/g;

/** Reads words of the form `name=baseName!:type/format`, in which all but the name may be left out. */
export function parseRow(row: string): Field[] {
  return Array.from(row.matchAll(FIELD), ([, name, baseName = name, mark, type = 'string', format = '']) => {
    return { name: name!, baseName: baseName!, isRequired: mark !== undefined, type, format };
  });
}

/** A type as `attributeTypeMap` spells it. */
export function spelledOut(type: string): string {
  if (type.endsWith('[]')) return `Array<${spelledOut(type.slice(0, -2))}>`;
  return type.endsWith('{}') ? `{ [key: string]: ${spelledOut(type.slice(0, -2))}; }` : type;
}

/** The reverse of `spelledOut`. */
export function abbreviated(type: string): string {
  const [, item, value] = /^(?:Array<(.*)>|\{ \[key: string\]: (.*); \})$/.exec(type) ?? [];
  return item ? `${abbreviated(item)}[]` : value ? `${abbreviated(value)}{}` : type;
}
