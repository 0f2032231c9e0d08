import { readFileSync } from 'node:fs';

import { describe, expect, test } from 'vitest';

import { parse } from '../../src/entry/yaml.js';
import { builtInDefinitions, definitionOfKind } from '../../src/kustomize/tables/built-in-definitions.js';
import { BUILT_IN_KINDS } from '../../src/kustomize/tables/built-in-kinds.js';
import { DEFAULT_FIELD_SPECS } from '../../src/kustomize/tables/field-specs.js';
import { DEFAULT_NAME_REFERENCES } from '../../src/kustomize/tables/name-references.js';
import { lacks, shared } from './requirements.js';

const table = (name) => parse(readFileSync(shared('conformance/kustomize/tables', name)));
const gvk = ({ group = '', version = '', kind = '' }) => `${group}/${version}/${kind}`;
const specs = (list) => new Set(list.map((spec) => `${gvk(spec)} ${spec.path} ${spec.create ?? false}`));

describe.skipIf(lacks('shared'))("the tables are kustomize's", () => {
  test('field specs and name references', () => {
    const { nameReference, ...sections } = table('field-specs.yaml');
    const bySection = (all) => Object.fromEntries(Object.entries(all).map(([section, list]) => [section, specs(list)]));
    const byKind = (references) => Object.fromEntries(references.map((each) => [gvk(each), specs(each.fieldSpecs)]));
    expect(bySection(DEFAULT_FIELD_SPECS)).toEqual(bySection({ labels: [], ...sections }));
    // A group with a slash in it matches nothing.
    expect(byKind(DEFAULT_NAME_REFERENCES)).toEqual(byKind(nameReference.filter(({ group }) => !group?.includes('/'))));
  });

  test('merge keys', () => {
    const { kinds, definitions } = table('merge-keys.json');
    const expand = (name) =>
      name &&
      Object.fromEntries(
        Object.entries(definitions[name]).map(([field, { mergeKeys, ref }]) => [
          field,
          { mergeKeys, fields: expand(ref) },
        ]),
      );
    const expected = Object.entries(kinds).flatMap(([apiVersion, names]) =>
      Object.entries(names).map(([kind, name]) => [`${apiVersion} ${kind}`, expand(name)]),
    );
    const ours = [...BUILT_IN_KINDS].map(([key, { merge }]) => [key, merge.fields]);
    expect(Object.fromEntries(ours)).toEqual(Object.fromEntries(expected));
  });

  test('the names of the definitions', () => {
    const { kinds, definitions } = table('merge-keys.json');
    for (const [apiVersion, names] of Object.entries(kinds))
      for (const [kind, name] of Object.entries(names))
        if (name) expect(definitionOfKind(`${apiVersion} ${kind}`)).toBe(name);
    const ours = builtInDefinitions();
    for (const [name, fields] of Object.entries(definitions)) {
      for (const [field, { ref, mergeKeys }] of Object.entries(fields)) {
        const schema = ours.get(name).properties[field];
        expect((schema.items ?? schema).$ref, `${name}.${field}`).toBe(ref && `#/definitions/${ref}`);
        expect(schema['x-kubernetes-list-map-keys']).toEqual(mergeKeys);
      }
    }
  });

  test('scope', () => {
    const expected = Object.entries(table('scope.json').cluster).flatMap(([apiVersion, kinds]) =>
      kinds.map((kind) => `${apiVersion} ${kind}`),
    );
    expect(new Set([...BUILT_IN_KINDS].filter(([, { clusterScoped }]) => clusterScoped).map(([key]) => key))).toEqual(
      new Set(expected),
    );
  });
});
