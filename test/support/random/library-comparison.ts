// Compares a real server, which has the CRD of a random schema, with that schema's library.
import { isDeepStrictEqual } from 'node:util';

import fc from 'fast-check';
import pLimit from 'p-limit';
import { expect } from 'vitest';

import { isJsonObject } from '../../../src/core/json/data.js';
import { apply } from '../../../src/entry/apply.js';
import { DefinitionError, defineResource, definitionOf } from '../../../src/entry/crd.js';
import { isApiError } from '../../../src/entry/index.js';
import { definition } from '../objects.js';
import { randomLibrarySchema } from './library-schemas.js';

const SAMPLES = 12;
/** The server delays each create in a kind's first seconds, so this many schemas are served as the fields of one kind. */
const BATCH = 50;

/** Fails on any disagreement, and gives the counts. */
export async function compareWithLibraries(kube, { seed, numRuns }) {
  const [stream] = fc.sample(fc.infiniteStream(fc.noBias(fc.nat())), { seed, numRuns: 1 });
  const counts = { schemas: numRuns, refused: 0, refusedAsPlanted: 0, valid: 0, invalid: 0, withNullDropped: 0 };
  const [faults, reasons] = [[], {}];
  const limit = pLimit(64);
  for (let done = 0; done < numRuns; done += BATCH) {
    const group = `b${done}.${kube.namespace}.example`;
    const defined = [];
    for (let index = done; index < Math.min(done + BATCH, numRuns); index++) {
      const { vendor, schema, sample, isInexpressible } = randomLibrarySchema((below) => stream.next().value % below);
      try {
        const crd = definitionOf([defineResource({ group, version: 'v1', kind: 'Alone', spec: schema })]);
        const { spec } = crd.spec.versions[0].schema.openAPIV3Schema.properties;
        if (isInexpressible) faults.push(`${vendor} lost something in silence: ${JSON.stringify(spec)}`);
        defined.push({
          vendor,
          schema,
          crd,
          spec,
          field: `f${index}`,
          values: Array.from({ length: SAMPLES }, sample),
        });
      } catch (error) {
        if (!(error instanceof DefinitionError)) throw error;
        counts.refused++;
        if (isInexpressible) counts.refusedAsPlanted++;
        for (const { path, message } of error.problems) {
          expect(`${path}: ${message}`).toMatch(
            /^spec[^:]*: (?:a CRD cannot express .+; .|default.*extra is invalid: there is no such field)/,
          );
          if (!isInexpressible) reasons[message] = (reasons[message] ?? 0) + 1;
        }
      }
    }
    await limit.map(defined, ({ crd }) => kube.create(crd, { dryRun: true, fieldValidation: 'Strict' }));
    const properties = Object.fromEntries(defined.map(({ field, spec }) => [field, spec]));
    const holder = definition('Sample', group, { type: 'object', properties });
    await apply(kube, [holder], { serverSide: true, wait: true });
    const cases = defined.flatMap((each) => each.values.map((value) => ({ ...each, value })));
    await limit.map(cases, async ({ vendor, schema, spec, field, value }) => {
      const send = (fieldValidation) =>
        kube
          .create(
            { apiVersion: `${group}/v1`, kind: 'Sample', metadata: { name: 's' }, [field]: value },
            { dryRun: true, fieldValidation },
          )
          .then(
            (stored) => ({ value: stored[field] }),
            (error) =>
              isApiError(error) && [400, 422].includes(error.code) ? { refusal: error.message } : Promise.reject(error),
          );
      const outcome = await outcomeOf(schema, value, send);
      if (typeof outcome === 'string') counts[outcome]++;
      else faults.push(JSON.stringify({ vendor, value, ...outcome, spec }));
    });
    await kube.delete(holder);
  }
  expect(faults.toSorted((a, b) => a.length - b.length).slice(0, 8), `${faults.length} faults`).toEqual([]);
  return { ...counts, reasons };
}

/** The name of the way in which the server and the library agree, or both their answers. */
async function outcomeOf(schema, value, send) {
  const parse = (given) => schema['~standard'].validate(structuredClone(given));
  const server = await send('Ignore');
  const isStoredAs = (result) =>
    !result.issues && !server.refusal && isDeepStrictEqual(structuredClone(result.value), server.value);
  const library = parse(value);
  const answers = { server, library: library.issues?.map(({ message }) => message) ?? library.value };
  if (!library.issues) return isStoredAs(library) ? 'valid' : answers;
  if (server.refusal) return 'invalid';
  // In every CRD, a null in a field that is not nullable is the same as no field.
  const withoutNulls = withoutDroppedNulls(value, server.value);
  if (isStoredAs(parse(withoutNulls))) return 'withNullDropped';
  // A strict object refuses an unknown field. So does the server when it is asked to, as kubectl and keelson's apply do.
  return isStoredAs(parse(server.value)) && (await send('Strict')).refusal?.includes('unknown field')
    ? 'invalid'
    : answers;
}

function withoutDroppedNulls(sent, stored) {
  if (Array.isArray(sent)) return sent.map((item, index) => withoutDroppedNulls(item, stored?.[index]));
  if (!isJsonObject(sent)) return sent;
  const kept = Object.entries(sent).filter(([name, part]) => part !== null || stored?.[name] === null);
  return Object.fromEntries(kept.map(([name, part]) => [name, withoutDroppedNulls(part, stored?.[name])]));
}
