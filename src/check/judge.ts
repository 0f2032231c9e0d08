// Sends each object to the rules for its kind: those of a built-in kind, or the schema in a CRD.
import { withoutNulls } from '../core/json/data.js';
import type { KubeObjectInput } from '../core/object.js';
import { type CrdSpec, isCrd } from '../schema/crd.js';
import { checkBuiltIn } from './built-in.js';
import { CrdCatalog, type Definition } from './custom/crd-catalog.js';
import { checkCustomObject, type CustomKinds } from './custom/custom-object.js';
import { Patterns } from './custom/patterns.js';
import { isEncrypted, isStored } from './delivery.js';
import type { Field } from './field.js';
import { type Finding, problemOf } from './finding.js';
import type { FindingTest } from './ignore.js';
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

  /** Reports on the subject. An error that `isIgnored` is taken not to have kept its older self out of the cluster. */
  async judge(subject: Subject, isIgnored: FindingTest): Promise<void> {
    if (isEncrypted(subject.object))
      return subject.report('encrypted', [], 'SOPS has encrypted this object; decrypt it first');
    const before = subject.findings.length;
    await this.#judgeOnce(subject);
    const doubt = await this.#doubtAboutOlderSelf(subject, isIgnored);
    if (doubt === undefined) return;

    // The doubt matters only if a create and an update get different verdicts.
    const created = new Subject(subject.object, undefined, this.#minorVersion);
    await this.#judgeOnce(created);
    const [ofCreate, ofUpdate] = [errorKeysOf(created), errorKeysOf(subject)];
    const isCreateMilder = [...ofCreate].every((key) => ofUpdate.has(key));
    if (isCreateMilder && ofCreate.size === ofUpdate.size) return;
    const asUpdate = subject.findings.splice(before).filter(({ rule }) => rule !== 'no-older-version');
    const where = doubt.error.path === '' ? '' : ` at ${doubt.error.path}`;
    if (doubt.isCertain) {
      subject.old = undefined;
      await this.#judgeOnce(subject);
    } else {
      for (const finding of asUpdate)
        if (finding.severity !== 'error' || ofCreate.has(keyOf(finding))) subject.findings.push(finding);
    }
    const message =
      doubt.isCertain || isCreateMilder
        ? `was judged as a create, since the server would refuse its older self${where}`
        : `would be refused as a create, and its older self, which has an error${where}, may never have been stored`;
    subject.report('no-older-version', [], message);
  }

  /**
   * An older manifest that has an error may never have been stored. That is certain only if the CRD of that time refuses it.
   * Otherwise an earlier server or CRD may have been looser, so only the errors of both a create and an update are sure.
   */
  async #doubtAboutOlderSelf(
    subject: Subject,
    isIgnored: FindingTest,
  ): Promise<{ error: Finding; isCertain: boolean } | undefined> {
    const { old, object } = subject;
    if (old === undefined || isStored(old)) return undefined;
    const { olderCrds } = this.#customKinds;
    const hasOlderCrd = 'spec' in ((await olderCrds.definitionOf(old)) ?? {});
    // An API version that is gone today may have been served then. An apply has left out each null.
    const older = new Subject(
      withoutNulls(hasOlderCrd ? old : { ...old, apiVersion: object.apiVersion }),
      undefined,
      this.#minorVersion,
    );
    await this.#judgeAsStored(older, hasOlderCrd ? { ...this.#customKinds, crds: olderCrds } : this.#customKinds);
    const error = older.findings.find((finding) => finding.severity === 'error' && !isIgnored(finding));
    return error && { error, isCertain: hasOlderCrd };
  }

  async #judgeOnce(subject: Subject): Promise<void> {
    const object = await this.#judgeAsStored(subject);
    if (object !== undefined) await rulesOfKind(subject.object)?.validateCel?.(object);
  }

  /**
   * Leaves out the rules for new CEL expressions, which a CRD that a server already holds need not keep. For a built-in kind
   * that the server can read, it gives the object as the server would hold it.
   */
  async #judgeAsStored(subject: Subject, customKinds: CustomKinds = this.#customKinds): Promise<Field | undefined> {
    const type = servedTypeOf(subject);
    if (type === undefined) {
      await checkCustomObject(subject, customKinds);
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

function keyOf({ rule, path }: Finding): string {
  return `${rule} ${path}`;
}

function errorKeysOf({ findings }: Subject): Set<string> {
  return new Set(findings.filter(({ severity }) => severity === 'error').map(keyOf));
}
