// The variables that the API server declares for the expressions of admission policies and webhooks. Like all of `cel/`,
// this loads a large library: reach it through `import()`.
import { type Analysis, analyze, requireResult } from './analyze.js';
import { CelCompileError } from './compile/fault.js';
import { DYN, parseTypes, type Type, typeNamed } from './compile/types.js';

/** Each key lists the fields of one type. A type is written as in a function's signature. */
function struct(types: Record<string, Type | string>): Type {
  const fields = Object.entries(types).flatMap(([names, type]) =>
    names.split(' ').map((name): [string, Type] => [name, typeof type === 'string' ? parseTypes(type)[0]! : type]),
  );
  return { ...typeNamed('object'), fields: new Map(fields) };
}

const REQUEST = struct({
  'name namespace operation subResource requestSubResource': 'string',
  'kind requestKind': struct({ 'group version kind': 'string' }),
  'resource requestResource': struct({ 'group version resource': 'string' }),
  userInfo: struct({ 'username uid': 'string', groups: 'list<string>', extra: 'map<string, list<string>>' }),
  dryRun: 'bool',
  options: DYN,
});

/** The server declares only some fields of a Namespace, and spells `UID` in capitals. */
const NAMESPACE = struct({
  metadata: struct({
    'name generateName namespace UID resourceVersion': 'string',
    'labels annotations': 'map<string, string>',
    'creationTimestamp deletionTimestamp': 'timestamp',
    'generation deletionGracePeriodSeconds': 'int',
    finalizers: 'list<string>',
  }),
  spec: struct({ finalizers: 'list<string>' }),
  status: struct({
    phase: 'string',
    conditions: typeNamed('list', struct({ 'type status reason message': 'string', lastTransitionTime: 'timestamp' })),
  }),
});

const AUTHORIZER: Type = { ...struct({ requestResource: 'ResourceCheck' }), name: 'Authorizer' };

/** For each use of an expression, the types that its result may have, and the variable that it lacks. */
const USES = {
  matchCondition: { results: ['bool'], lacks: 'variables' },
  validation: { results: ['bool'] },
  message: { results: ['string'], lacks: 'authorizer' },
  auditAnnotation: { results: ['string', 'null'] },
  variable: {},
} satisfies Record<string, Use>;

interface Use {
  results?: string[];
  lacks?: string;
}

export type AdmissionUse = keyof typeof USES;

/** The types that an entry of a policy's `variables` keeps. Any other becomes `dyn`. */
const KEPT_TYPES = new Set('bool bytes double duration int list map null string timestamp uint'.split(' '));

/** Checks the expressions of one policy or webhook. */
export class AdmissionScope {
  readonly #ownVariables = new Map<string, Type>();
  readonly #declared: Map<string, Type>;
  #hasFaultyVariable = false;

  constructor(hasParams: boolean) {
    const variables = { ...typeNamed('object'), fields: this.#ownVariables };
    const always = {
      object: DYN,
      oldObject: DYN,
      request: REQUEST,
      namespaceObject: NAMESPACE,
      authorizer: AUTHORIZER,
    };
    this.#declared = new Map(Object.entries({ ...always, variables, ...(hasParams && { params: DYN }) }));
  }

  analyze(expression: string, use: AdmissionUse): Analysis | CelCompileError {
    const { results, lacks }: Use = USES[use];
    try {
      const analysis = analyze(expression, new Map([...this.#declared].filter(([name]) => name !== lacks)));
      const mayHaveAnyType = this.#hasFaultyVariable && analysis.uses.has('variables');
      if (results !== undefined && !mayHaveAnyType) requireResult(analysis, results);
      return analysis;
    } catch (error) {
      if (error instanceof CelCompileError) return error;
      throw error;
    }
  }

  /** Adds an entry of a policy's `variables`, for the expressions that are analyzed after it. */
  declare(name: string, value: Analysis | CelCompileError): void {
    this.#hasFaultyVariable ||= value instanceof CelCompileError;
    this.#ownVariables.set(name, value instanceof CelCompileError ? DYN : typeOfVariable(value.type));
  }
}

function typeOfVariable({ name, parameters }: Type): Type {
  return KEPT_TYPES.has(name) ? typeNamed(name, ...parameters.map(typeOfVariable)) : DYN;
}
