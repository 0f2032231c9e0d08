// Rules for fields that exclude or need each other.
import { oneOf, type Rule } from './combinators.js';

/** Refuses a mapping in which all these lists are empty. */
export function atLeastOneOf(...names: readonly string[]): Rule {
  return (field) => {
    if (field.isSet && names.every((name) => field.at(name).isEmpty)) field.refuse(`needs ${names.join(' or ')}`);
  };
}

/**
 * For a mapping whose `discriminator` says which one member it has. `members` gives the member for each choice, or
 * `undefined` for a choice that has none.
 */
export function union(discriminator: string, members: Readonly<Record<string, string | undefined>>): Rule {
  const choices = Object.keys(members);
  return (field) => {
    if (!field.isSet) return;
    const chosen = field.at(discriminator);
    if (chosen.isEmpty) return chosen.refuse(`is required, and is one of ${choices.join(', ')}`);
    if (!choices.includes(chosen.text)) return oneOf(...choices)(chosen);
    for (const [choice, name] of Object.entries(members)) {
      if (name === undefined || field.at(name).isSet === (choice === chosen.text)) continue;
      const problem = choice === chosen.text ? 'is required' : 'may not be set';
      field.at(name).given(chosen).refuse(`${problem} when ${discriminator} is ${chosen.text}`);
    }
  };
}

/** Refuses a list that has `*` beside another item. */
export const wildcardAlone: Rule = (list) => {
  if (list.size > 1 && list.parts.some(({ text }) => text === '*')) list.refuse('may have no other item beside "*"');
};
