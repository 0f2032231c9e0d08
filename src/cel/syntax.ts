// The check of an expression's syntax. Like all of `cel/`, it loads a large library: reach it through `import()`.
import { CelCompileError } from './compile/fault.js';
import { lower } from './compile/lower.js';
import { parseExpression } from './compile/parse.js';

/**
 * Tells what is wrong with an expression's grammar, literals or macros, and looks at no name or type. If the fault
 * `isCertain`, every API server refuses the expression; if not, the expression is beyond a limit of keelson's, and may be
 * valid. No fault is no proof that the expression compiles.
 */
export function celSyntaxFault(expression: string): CelCompileError | undefined {
  try {
    lower(parseExpression(expression), () => false);
    return undefined;
  } catch (error) {
    if (error instanceof CelCompileError) return error;
    throw error;
  }
}
