import { expect, test } from 'vitest';

import { projectWith } from '../support/compile.js';
import { askEditor, filesOf } from '../support/editor.js';

const PREAMBLE = `import { createClient } from 'keelson';
import { ownedBy } from 'keelson/controller';
import { Deployment } from 'keelson/kinds/apps/v1';
import { ConfigMap, Pod } from 'keelson/kinds/core/v1';
const kube = createClient();
declare const web: Deployment;
const metadata = { name: 'a' };
`;

const COMPLETIONS = [
  ...['get', 'find', 'delete', 'patch', 'update'].map((verb) => [`kube.${verb}(Pod, { ‸ })`, 'name']),
  ['kube.patch(web, { merge: { spec: { ‸ } } })', 'replicas'],
  ['ownedBy(web, { ...Deployment, metadata, spec: { ‸ } })', 'replicas'],
];

const inContainer = (fields) => `{ spec: { template: { spec: { containers: [{ name: 'a', ${fields} }] } } } }`;
const ERRORS = [
  ...['get', 'find', 'delete'].map((verb) => [`kube.${verb}(Pod, {})`, "Property 'name' is missing"]),
  ['kube.update(Pod, { change() {} })', "Property 'name' is missing"],
  ["kube.get(Pod, { nmae: 'a' })", "'nmae' does not exist"],
  ['kube.patch(web, { merge: { spec: { replica: 3 } } })', "Did you mean to write 'replicas'?"],
  ["kube.patch(Deployment, { name: 'a', merge: { spec: { replica: 3 } } })", "Did you mean to write 'replicas'?"],
  ['kube.patch(web, { merge: { metadata: { lables: {} } } })', "'lables' does not exist"],
  [`kube.patch(web, { strategic: ${inContainer("imagee: 'a'")} })`, "Did you mean to write 'image'?"],
  [
    "kube.serverSideApply({ ...Deployment, metadata, spec: { replica: 3 } }, { fieldManager: 'm' })",
    "'replica' does not",
  ],
  [`Deployment({ metadata, spec: { selector: {}, template: {}, replica: 3 } })`, "Did you mean to write 'replicas'?"],
  ['Pod({ metadata, spec: { containers: [{ name: 1 }] } })', "'number' is not assignable to type 'string'"],
  ['ownedBy(web, { ...Deployment, metadata, spec: { replica: 3 } })', "Did you mean to write 'replicas'?"],
  ['kube.create(ownedBy(web, { ...ConfigMap, metadata, dtaa: {} }))', "'dtaa' does not exist"],
];

const DEPRECATIONS = [
  ['web.spec.template.spec?.serviceAccount', true],
  ["import { Endpoints } from 'keelson/kinds/core/v1'; kube.list(Endpoints)", true],
  ['web.spec.template.spec?.serviceAccountName', false],
  ["(await kube.get(Pod, { name: 'a' })).status.phase", false],
];

test('what an editor shows', () => {
  const snippets = [...COMPLETIONS, ...ERRORS, ...DEPRECATIONS].map(([code]) => code);
  const folder = projectWith(filesOf(PREAMBLE, snippets), { noEmit: true, noUnusedLocals: false });
  const answers = askEditor(folder, PREAMBLE, snippets);
  for (const [code, name] of COMPLETIONS) {
    const offered = answers.get(code).completions.map((each) => each.replace(/\?$/, ''));
    expect.soft(offered.length < 20 && offered, code).toContain(name);
  }
  for (const [code, words] of ERRORS) {
    expect.soft(answers.get(code).errors, code).toContain(words);
    expect.soft(answers.get(code).errors.length, code).toBeLessThan(350);
  }
  for (const [code, isDeprecated] of DEPRECATIONS)
    expect.soft(answers.get(code).deprecations.length > 0, code).toBe(isDeprecated);
});
