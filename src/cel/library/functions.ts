// Every function that a rule may call, by name.
import { celEnv, type CelFunc, type CelType, type CelValue, isCelError } from '@bufbuild/cel';

import { addToGroup } from '../../core/json/data.js';
import { charge, chargeCharacters, giveUp } from '../context.js';
import { readable, shortTypeName, typeNameOf } from '../values/values.js';
import { AUTHORIZER } from './authorizer.js';
import { CONVERSIONS } from './conversions.js';
import { FORMATS } from './formats.js';
import { listFunctions } from './lists.js';
import { MACRO_PARTS } from './macro-parts.js';
import { NETWORKS } from './networks.js';
import { OPERATORS } from './operators.js';
import { OPTIONALS } from './optionals.js';
import { accepts, declare, describeCall, type Overload, since } from './overload.js';
import { QUANTITIES } from './quantities.js';
import { REGULAR_EXPRESSIONS } from './regular-expressions.js';
import { SEMANTIC_VERSIONS } from './semantic-versions.js';
import { STRINGS } from './strings.js';
import { TIMES } from './times.js';
import { URLS } from './urls.js';

/** An error is slow to make, and a rule may absorb one at every turn of a loop. */
const ERROR_COST = 100;

const OWN: Overload[] = [
  ...[OPERATORS, MACRO_PARTS, CONVERSIONS, TIMES, OPTIONALS, STRINGS, REGULAR_EXPRESSIONS].flat(),
  ...[listFunctions(callFunction), URLS, QUANTITIES, AUTHORIZER].flat(),
  ...[since(31, NETWORKS), since(32, FORMATS), since(34, SEMANTIC_VERSIONS)].flat(),
];

/** An overload of keelson's replaces the library's for the same types. */
export const FUNCTIONS: ReadonlyMap<string, readonly Overload[]> = tabulate([
  ...OWN,
  ...Array.from(celEnv().funcs, fromLibrary),
]);

export function callFunction(name: string, args: CelValue[]): CelValue {
  // This ends an evaluation that has been given up.
  charge(0);
  try {
    const typeNames = args.map((arg) => typeNameOf(readable(arg)));
    const overload = FUNCTIONS.get(name)!.find((each) => accepts(each, typeNames));
    if (overload === undefined) throw new Error(describeCall(name, typeNames));
    return readable(overload.call(args));
  } catch (error) {
    // These two come from JavaScript, as when the call stack is full, and say nothing about the server.
    if (error instanceof RangeError || error instanceof TypeError) giveUp('keelson cannot compute one of its calls');
    charge(ERROR_COST);
    throw error;
  }
}

function tabulate(overloads: readonly Overload[]): Map<string, Overload[]> {
  const byName = new Map<string, Overload[]>();
  for (const overload of overloads) {
    const typeNames = overload.parameters.map(({ name }) => name);
    const isReplaced = !OWN.includes(overload) && byName.get(overload.name)?.some((own) => accepts(own, typeNames));
    if (!isReplaced) addToGroup(byName, overload.name, overload);
  }
  return byName;
}

function fromLibrary(func: CelFunc): Overload {
  const spell = ({ name }: CelType): string =>
    ({ list: 'list<dyn>', map: 'map<dyn, dyn>' })[name] ?? shortTypeName(name);
  const parameters = [...(func.target ? [func.target] : []), ...func.arguments].map(spell).join(', ');
  return declare(
    `${func.target ? '.' : ''}${func.name}(${parameters}): ${spell(func.result)}`,
    (...args: CelValue[]) => {
      for (const arg of args) if (typeof arg === 'string' || arg instanceof Uint8Array) chargeCharacters(arg.length);
      const result = func.target ? func.call(0, args[0], args.slice(1)) : func.call(0, undefined, args);
      if (isCelError(result)) throw result;
      return result;
    },
  );
}
