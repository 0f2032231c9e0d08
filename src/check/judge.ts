// Sends each object to the rules for its kind: those of a built-in kind, or the schema in a CRD.
import type { KubeObjectInput } from '../core/object.js';
import { type CrdSpec, isCrd } from '../schema/crd.js';
import { checkBuiltIn } from './built-in.js';
import { CrdCatalog, type Definition } from './custom/crd-catalog.js';
import { checkCustomObject, type CustomKinds } from './custom/custom-object.js';
import { Patterns } from './custom/patterns.js';
import type { Field } from './field.js';
import { problemOf } from './finding.js';
import { checkCrdSchemas } from './kinds/crds/schemas.js';
import { rulesOfKind } from './kinds/families.js';
import { Subject } from './subject.js';
import { servedTypeOf } from './versions/apis.js';

type Objects = readonly { object: KubeObjectInput }[];

export class Judge {
  readonly #minorVersion: number;
  readonly #customKinds: CustomKinds;

  /** The CRDs of the input win over those of `schemas`. An older object was stored under the older input's, if it has one. */
  constructor(minorVersion: number, { given, schemas, older }: Record<'given' | 'schemas' | 'older', Objects>) {
    const catalogOf = (...inputs: Objects[]): CrdCatalog =>
      new CrdCatalog(
        inputs.flat().map(({ object }) => object),
        (crd) => this.#definitionOf(crd),
      );
    this.#minorVersion = minorVersion;
    this.#customKinds = { crds: catalogOf(schemas, given), olderCrds: catalogOf(older), patterns: new Patterns() };
  }

  /** Reports on the subject. */
  async judge(subject: Subject): Promise<void> {
    const object = await this.#judgeAsStored(subject);
    if (object !== undefined) await rulesOfKind(subject.object)?.validateCel?.(object);
  }

  /**
   * Leaves out the rules for new CEL expressions, which a CRD that a server already holds need not keep. For a built-in kind
   * that the server can read, it gives the object as the server would hold it.
   */
  async #judgeAsStored(subject: Subject): Promise<Field | undefined> {
    const type = servedTypeOf(subject);
    if (type === undefined) {
      await checkCustomObject(subject, this.#customKinds);
      return undefined;
    }
    const object = checkBuiltIn(subject, type);
    if (object !== undefined && isCrd(subject.object)) await checkCrdSchemas(object, this.#customKinds.patterns);
    return object;
  }

  async #definitionOf(crd: KubeObjectInput): Promise<Definition> {
    const subject = new Subject(crd, undefined, this.#minorVersion);
    const object = await this.#judgeAsStored(subject);
    const error = subject.findings.find(({ severity }) => severity === 'error');
    if (error !== undefined) return { problem: problemOf(error) };
    return object ? { spec: object.at('spec').value as CrdSpec } : { problem: `it does not serve ${crd.apiVersion}` };
  }
}
