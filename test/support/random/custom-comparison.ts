// Compares `check` with a real server on random CRDs and custom objects.
import { isDeepStrictEqual } from 'node:util';

import fc from 'fast-check';
import pLimit from 'p-limit';

import { apply } from '../../../src/apply/apply.js';
import { check } from '../../../src/check/check.js';
import { ApiError } from '../../../src/core/errors.js';
import { applyDefaults, prune } from '../../../src/schema/structural.js';
import { definition } from '../objects.js';
import { FORMAT_SAMPLES, schemaChoicesFrom } from './crd-schemas.js';

const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const DRY_RUN = { dryRun: 'All', fieldValidation: 'Strict' };
const OPEN = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
const VALUES_FOR_EACH_SCHEMA = 6;

export class CustomComparison {
  /** The cases that the server accepted and `check` did not pass, or that they pruned or defaulted differently. */
  readonly falseFindings: string[] = [];
  /** The cases that the server refused, and in which `check` found no error. */
  readonly misses: string[] = [];
  accepted = 0;
  refused = 0;
  readonly #kube;
  readonly #kubeVersion;
  readonly #choices;
  readonly #limit = pLimit(16);

  constructor(kube, seed: number, kubeVersion?: string) {
    const [next] = fc.sample(fc.infiniteStream(fc.noBias(fc.nat())), { seed, numRuns: 1 });
    this.#choices = schemaChoicesFrom((below) => next.next().value % below);
    this.#kube = kube;
    this.#kubeVersion = kubeVersion;
  }

  async crds(count: number) {
    const crds = Array.from({ length: count }, () => {
      const crd = definition('Sample', 'random.example', this.#choices.rootSchema());
      if (this.#choices.chance(2)) Object.assign(crd.spec.versions[0], { subresources: {} });
      return crd;
    });
    await this.#limit.map(crds, async (crd) => {
      const { refusal } = await this.#send({ method: 'POST', path: CRDS, query: DRY_RUN, body: crd });
      this.#compare(crd.spec.versions[0], refusal, await check([crd], { kubeVersion: this.#kubeVersion }));
    });
  }

  /** Also compares the accepted objects, after pruning and defaulting. */
  async creates(count: number) {
    const schemas = await this.#soundSchemas(count / VALUES_FOR_EACH_SCHEMA);
    await this.#creates(schemas, (schema) => this.#choices.valueFor(schema), VALUES_FOR_EACH_SCHEMA);
  }

  async formats(count: number) {
    const formats = Object.keys(FORMAT_SAMPLES).map((format) => ({ type: 'string', format }));
    await this.#creates(formats, (schema) => this.#choices.valueFor(schema), count / formats.length);
  }

  /** An object is stored in a version that accepts anything, and updated in one that has a schema. */
  async updates(count: number) {
    // The server could not even read a malformed embedded resource that was stored in that way.
    const schemas = await this.#soundSchemas(count / VALUES_FOR_EACH_SCHEMA, /embedded/);
    await this.#withKind(schemas, VALUES_FOR_EACH_SCHEMA, async (kind, schema, index) => {
      const before = this.#choices.valueFor(schema);
      const after = this.#choices.changed(before, schema);
      const [old, object] = [kind.object('v1', { a: before }, index), kind.object('v2', { a: after }, index)];
      const { metadata } = await this.#kube.create(old);
      const path = `${kind.path}/${metadata.name}`;
      const { refusal } = await this.#send({ method: 'PUT', path, query: DRY_RUN, body: { ...object, metadata } });
      this.#compare({ schema, before, after }, refusal, await kind.check(object, [old]));
    });
  }

  async #creates(schemas, valueFor, countForEach: number) {
    await this.#withKind(schemas, countForEach, async (kind, schema, index) => {
      const value = valueFor(schema);
      const object = kind.object('v2', { a: value }, index);
      const { refusal, reply } = await this.#send({ method: 'POST', path: kind.path, query: DRY_RUN, body: object });
      this.#compare({ schema, value }, refusal, await kind.check(object));
      // The server writes an embedded resource's metadata, and a number beyond 64 bits, in its own way.
      if (refusal !== undefined || /metadata|e\+|9223372036854775808/.test(printed([schema, value]))) return;
      const holder = holderOf(schema);
      const { pruned } = prune({ a: value }, holder, false);
      applyDefaults(pruned, holder);
      const held = reply[kind.field];
      if (!isDeepStrictEqual(pruned, held)) this.falseFindings.push(printed({ schema, value, pruned, held }));
    });
  }

  /** Defines one kind with a field for each schema, and runs `each` on every schema `countForEach` times. */
  async #withKind(schemas, countForEach: number, each) {
    const group = `${this.#kube.namespace}.random.example`;
    const crdWith = (fields) => {
      const crd = definition('Sample', group, OPEN);
      const properties = Object.fromEntries(fields.map((field) => [`f${field}`, holderOf(schemas[field])]));
      const schema = { openAPIV3Schema: { type: 'object', properties } };
      crd.spec.versions.push({ ...crd.spec.versions[0], name: 'v2', storage: false, schema });
      return crd;
    };
    const crd = crdWith([...schemas.keys()]);
    await apply(this.#kube, [crd], { serverSide: true, wait: true });
    const cases = schemas.flatMap((_, field) => Array.from({ length: countForEach }, () => field));
    try {
      await this.#limit.map<number, void>(cases, (field, index) => {
        const kind = {
          field: `f${field}`,
          path: `/apis/${group}/v2/namespaces/${this.#kube.namespace}/samples`,
          object: (version, holder, number) => ({
            apiVersion: `${group}/${version}`,
            kind: 'Sample',
            metadata: { name: `n${number}` },
            [`f${field}`]: holder,
          }),
          check: (object, against) =>
            // The server holds the older object, though today's CRD may refuse it.
            check([object], {
              schemas: [crdWith([field])],
              against,
              kubeVersion: this.#kubeVersion,
              ignore: ['no-older-version'],
            }),
        };
        return each(kind, schemas[field], index);
      });
    } finally {
      await this.#kube.delete(crd);
    }
  }

  async #soundSchemas(count: number, unwanted?: RegExp) {
    const schemas: unknown[] = [];
    while (schemas.length < count) {
      const schema = this.#choices.schema();
      if (unwanted?.test(printed(schema))) continue;
      const crd = definition('Sample', 'random.example', holderOf(schema));
      const { refusal } = await this.#send({ method: 'POST', path: CRDS, query: DRY_RUN, body: crd });
      if (refusal === undefined) schemas.push(schema);
    }
    return schemas;
  }

  async #send(request) {
    try {
      return { reply: await this.#kube.request(request) };
    } catch (error) {
      if (error instanceof ApiError) return { refusal: error.message };
      throw error;
    }
  }

  #compare(given, refusal: string | undefined, findings) {
    this[refusal === undefined ? 'accepted' : 'refused']++;
    const agrees =
      refusal === undefined ? findings.length === 0 : findings.some(({ severity }) => severity === 'error');
    const said = findings.map(({ path, message }) => `${path}: ${message}`);
    if (!agrees)
      (refusal === undefined ? this.falseFindings : this.misses).push(
        printed({ server: refusal ?? 'accepted', check: said, given }),
      );
  }
}

const holderOf = (schema) => ({ type: 'object', properties: { a: schema } });

const printed = (value) => JSON.stringify(value, (_, part) => (typeof part === 'bigint' ? `${part}n` : part));
