// Run by Jest with no configuration, from a folder where keelson is installed.
const { createClient, isApiError } = require('keelson');
const { apply } = require('keelson/apply');
const { check } = require('keelson/check');
const { build } = require('keelson/kustomize');
const { applyMergePatch } = require('keelson/patch');
const { installControlPlane } = require('keelson/testing');
const { parse } = require('keelson/yaml');

test('builds, applies and reads inside the sandbox', async () => {
  const files = { 'lease.yaml': '{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: jest}}' };
  // A pattern like this one has the build load another module on demand.
  const patches = [
    { target: { name: '(je)+st' }, patch: '{kind: Lease, metadata: {name: any}, spec: {holderIdentity: me}}' },
  ];
  const { objects } = await build({ resources: ['lease.yaml'], patches }, { files });
  expect(await check([{ ...objects[0], spce: {} }])).toMatchObject([{ rule: 'unknown-field', path: 'spce' }]);

  const kube = createClient();
  const [{ object }] = await apply(kube, [applyMergePatch(objects[0], { spec: { renewTime: new Date(120) } })]);
  expect(object.spec).toStrictEqual(parse('{holderIdentity: me, renewTime: "1970-01-01T00:00:00.120000Z"}'));
  expect(isApiError(await kube.create(objects[0]).catch((error) => error), 'AlreadyExists')).toBe(true);
  expect(await installControlPlane()).toHaveProperty('etcd');
}, 60_000);
