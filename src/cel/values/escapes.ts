// How a rule spells a property whose name is no CEL identifier: `x-y` as `x__dash__y`, and `if` as `__if__`.

const ESCAPES = new Map([
  ['underscores', '__'],
  ['dot', '.'],
  ['dash', '-'],
  ['slash', '/'],
]);

const RESERVED_WORDS = new Set(
  `true false null in as break const continue else for function if import let loop package namespace return var void
  while`.split(/\s+/),
);

export function isReservedWord(name: string): boolean {
  return RESERVED_WORDS.has(name);
}

/** The property that a rule's field names. A reserved word may also stand as it is. */
export function propertyOf(field: string): string {
  if (!field.includes('__')) return field;
  const word = /^__(\w+)__$/.exec(field)?.[1];
  if (word !== undefined && isReservedWord(word)) return word;
  return field.replace(/__(underscores|dot|dash|slash)__/g, (_, name: string) => ESCAPES.get(name)!);
}

export function fieldOf(property: string): string {
  return property.replace(/__|[./-]/g, (text) => `__${[...ESCAPES].find(([, each]) => each === text)![0]}__`);
}
