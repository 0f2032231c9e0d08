// The macros that the library lacks, written in CEL: cel-go's two-variable comprehensions, its optional library's macros
// and lazy methods, and `sortBy`.

/**
 * `variables` counts the leading arguments that name a variable. In `template`, `@target` is what the macro is called on,
 * and `@first` and `@second` are the remaining arguments. In those, one variable stands for `@it`, and two stand for the
 * halves of the pair `@it`.
 */
export interface Macro {
  variables: 0 | 1 | 2;
  template: string;
}

const eachPair = (method: string, rest: string): string => `@pairs(@target).${method}(@it, ${rest})`;
const withTwo = (template: string): Macro => ({ variables: 2, template });
const withOne = (template: string): Macro => ({ variables: 1, template });

/** By name and number of arguments. */
export const MACROS: ReadonlyMap<string, Macro> = new Map<string, Macro>([
  ['all/3', withTwo(eachPair('all', '@first'))],
  ['exists/3', withTwo(eachPair('exists', '@first'))],
  ['existsOne/3', withTwo(eachPair('exists_one', '@first'))],
  ['exists_one/3', withTwo(eachPair('exists_one', '@first'))],
  ['transformList/3', withTwo(eachPair('map', '@first'))],
  ['transformList/4', withTwo(eachPair('map', '@first, @second'))],
  ['transformMap/3', withTwo(`@mapOf(${eachPair('map', '@pair(@key(@it), @first)')})`)],
  ['transformMap/4', withTwo(`@mapOf(${eachPair('map', '@first, @pair(@key(@it), @second)')})`)],
  ['transformMapEntry/3', withTwo(`@merge(${eachPair('map', '@first')})`)],
  ['transformMapEntry/4', withTwo(`@merge(${eachPair('map', '@first, @second')})`)],
  ['sortBy/2', withOne('@sortByKey(@target.map(@it, @pair(@first, @it)))')],
  ['optMap/2', withOne('@let(@target, @it.hasValue() ? @let(@it.value(), optional.of(@first)) : optional.none())')],
  ['optFlatMap/2', withOne('@let(@target, @it.hasValue() ? @let(@it.value(), @first) : optional.none())')],
  ['or/1', { variables: 0, template: '@let(@target, @it.hasValue() ? @it : @first)' }],
  ['orValue/1', { variables: 0, template: '@let(@asOptional(@target), @it.hasValue() ? @it.value() : @first)' }],
]);
