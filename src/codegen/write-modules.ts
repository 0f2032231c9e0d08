import { KeelsonError } from '../core/errors.js';
import { compareBytewise } from '../core/json/data.js';
import { splitApiVersion } from '../core/kind.js';
import type { KindSchema, Schemas } from './kind-schema.js';
import { Module } from './module.js';
import { isGroup, isVersion, typeName } from './names.js';
import { hasFields, type Style, TypeWriter } from './type-writer.js';
import { same, SCHEMA_PROPS, SCHEMA_UNIONS, type TypePair, WELL_KNOWN } from './well-known.js';

export interface ModuleOptions extends Omit<Style, 'resolve'> {
  /** The first line of each file. */
  header: string;
  /** Where the files import keelson's own types from. */
  keelsonImport: string;
  /** Lets files import from each other, so all must be written together. Otherwise each declares all that it uses. */
  sharesTypes?: boolean;
}

const META_PACKAGE = 'io.k8s.apimachinery.pkg.apis.meta.v1';

/** The text of each file, by its path, for the `wanted` kinds and for all that they refer to. */
export function writeModules(schemas: Schemas, wanted: KindSchema[], options: ModuleOptions): Record<string, string> {
  return new ModuleSet(schemas, options).write(wanted);
}

class ModuleSet {
  readonly #schemas: Schemas;
  readonly #options: ModuleOptions & Style;
  readonly #modules = new Map<string, Module>();
  /** The type names given to each named schema so far, by the module's path and the schema's name. */
  readonly #declared = new Map<string, TypePair>();
  /** Declarations still to be written. They are queued, since recursing down a long chain of `$ref`s could overflow the stack. */
  readonly #pending: (() => void)[] = [];
  /** The group version of each Go package that has a kind. */
  readonly #packages: Map<string, string>;

  constructor(schemas: Schemas, options: ModuleOptions) {
    this.#schemas = schemas;
    this.#options = { ...options, resolve: (reference, module) => this.#resolve(reference, module) };
    this.#packages = new Map(schemas.kinds.map(({ reference = '', apiVersion }) => [packageOf(reference), apiVersion]));
  }

  write(wanted: KindSchema[]): Record<string, string> {
    // Every kind gets its own name before any other type can take it.
    const kinds = wanted
      .toSorted((a, b) => compareBytewise(a.kind, b.kind))
      .map((kind) => ({ kind, module: this.#moduleOf(kind.apiVersion) }))
      .map((each) => ({ ...each, read: each.module.claim(typeName(each.kind.kind)) }));
    for (const { kind, module, read } of kinds) {
      const names = { read, input: module.claim(`${read}Input`) };
      this.#pending.push(() => new TypeWriter(module, kind.dialect, this.#options).declareKind(kind, names));
    }
    for (const declare of this.#pending) declare();

    const { header, keelsonImport } = this.#options;
    const files = [...this.#modules.values()].map(
      (module) => [`${module.path}.ts`, module.text(header, keelsonImport)] as const,
    );
    return Object.fromEntries(files.sort(([a], [b]) => compareBytewise(a, b)));
  }

  #resolve(reference: string, from: Module): TypePair {
    const known = WELL_KNOWN.get(reference);
    if (known !== undefined) return known;
    const alternative = SCHEMA_UNIONS.get(reference);
    if (alternative !== undefined) {
      const { read, input } = this.#resolve(SCHEMA_PROPS, from);
      return {
        read: `${read} | ${alternative.replace('T', read)}`,
        input: `${input} | ${alternative.replace('T', input)}`,
      };
    }
    const schema = this.#schemas.components.get(reference);
    if (schema === undefined) return same('unknown');
    if (!hasFields(schema)) return this.#plainTypeOf(reference, from);

    const module = this.#options.sharesTypes === true ? this.#homeOf(packageOf(reference)) : from;
    const key = `${module.path} ${reference}`;
    if (!this.#declared.has(key)) {
      const name = typeName(reference.slice(reference.lastIndexOf('.') + 1));
      // A kind inside another, such as a StatefulSet's claim template, gets its own type: it may lack `kind` and a name.
      const names = module.claimPair(
        schema['x-kubernetes-group-version-kind'] === undefined ? name : `Embedded${name}`,
      );
      this.#declared.set(key, names);
      this.#pending.push(() => new TypeWriter(module, 'go', this.#options).declareObject(schema, names));
    }
    return from.refer(module, this.#declared.get(key)!);
  }

  #homeOf(goPackage: string): Module {
    return this.#moduleOf(goPackage === META_PACKAGE ? 'meta.k8s.io/v1' : this.#packages.get(goPackage)!);
  }

  /** The inline type of a named schema with no fields. Only `type` and `format` count, since `items` could be a cycle. */
  #plainTypeOf(reference: string, from: Module): TypePair {
    const { type = '', format = '' } = this.#schemas.components.get(reference)!;
    return new TypeWriter(from, 'go', this.#options).typeOf({ type, format }, '');
  }

  #moduleOf(apiVersion: string): Module {
    const { group, version } = splitApiVersion(apiVersion);
    const path = `${group || 'core'}/${version}`;
    if (!isGroup(group || 'core') || !isVersion(version)) {
      throw new KeelsonError(`${JSON.stringify(apiVersion)} is not an apiVersion, such as v1 or apps/v1`);
    }
    if (!this.#modules.has(path)) this.#modules.set(path, new Module(path));
    return this.#modules.get(path)!;
  }
}

function packageOf(reference: string): string {
  return reference.slice(0, Math.max(reference.lastIndexOf('.'), 0));
}
