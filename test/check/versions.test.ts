// test/conformance/check-versions.test.ts asks older servers too.
import { describe, expect, test } from 'vitest';

import { check } from '../../src/check/check.js';
import { APIS, NEWEST_MINOR } from '../../src/check/versions/generated/history.js';
import { REMOVED_IN } from '../../src/check/versions/removed-apis.js';
import { splitApiVersion } from '../../src/core/kind.js';
import { isBuiltInGroup } from '../../src/schema/built-in.js';
import { freshClient } from '../support/cluster.js';
import { definition, deployment, named, Service } from '../support/objects.js';
import { expectVerdict } from '../support/verdicts.js';

function objectOf(key: string) {
  const [apiVersion, kind] = key.split(' ');
  return named({ apiVersion, kind }, 'a');
}

/** The findings, without those about rules that were not run and fields that a feature gate drops. */
async function findingsOf(objects, kubeVersion?: string) {
  const findings = await check(objects, { kubeVersion, ignore: ['no-rules', 'no-effect'] });
  return findings.map(({ rule, path, message }) => `${rule} at ${path}: ${message}`);
}

test('the history lists exactly the kinds that the newest server serves', async () => {
  const kube = await freshClient();
  const served = Object.keys(APIS).filter((key) => APIS[key].served?.includes(NEWEST_MINOR));
  const resources = (await kube.discover()).filter(({ apiVersion }) =>
    isBuiltInGroup(splitApiVersion(apiVersion).group),
  );
  expect(resources.map(({ apiVersion, kind }) => `${apiVersion} ${kind}`).sort()).toEqual(served.sort());
});

describe('an API that the server does not serve', () => {
  test.each([
    ['extensions/v1beta1 Ingress', 'apiVersion', 'was removed in Kubernetes 1.22; use networking.k8s.io/v1'],
    ['autoscaling/v2beta2 HorizontalPodAutoscaler', 'apiVersion', 'removed in Kubernetes 1.26; use autoscaling/v2'],
    ['events.k8s.io/v1beta1 Event', 'apiVersion', 'use events.k8s.io/v1'],
    ['policy/v1beta1 PodSecurityPolicy', 'apiVersion', 'removed in Kubernetes 1.25; use Pod Security admission'],
    ['flowcontrol.apiserver.k8s.io/v1beta3 FlowSchema', 'apiVersion', 'removed in Kubernetes 1.32; use flowcontrol'],
    ['resource.k8s.io/v1beta2 DeviceClass', 'apiVersion', '--runtime-config turns it on; use resource.k8s.io/v1'],
    ['v1 Deployment', 'apiVersion', 'has no Deployment in "v1"; use apps/v1'],
    ['app/v1 Deployment', 'apiVersion', 'use apps/v1'],
    ['apps/v2 Deployment', 'apiVersion', 'use apps/v1'],
    ['core/v1 Service', 'apiVersion', 'use v1'],
    ['rbac.authorization.k8s.io Role', 'apiVersion', 'use rbac.authorization.k8s.io/v1'],
    ['apps/v1 Deploymnet', 'kind', 'did you mean "Deployment"?'],
    ['v1 Configmap', 'kind', 'did you mean "ConfigMap"?'],
    ['networking.k8s.io/v1beta1 Ingres', 'kind', 'did you mean "Ingress"?'],
    ['networking.k8s.io/v1 Gateway', 'kind', 'has no kind "Gateway" in "networking.k8s.io/v1"'],
    ['v1 constructor', 'kind', 'has no kind "constructor"'],
  ])('%s', async (key, path, message) => {
    const findings = await expectVerdict(objectOf(key), path);
    expect(findings).toMatchObject([{ rule: 'removed-api', message: expect.stringContaining(message) }]);
  });

  test('names a successor, if it was removed', async () => {
    for (const key of REMOVED_IN.keys())
      expect(await findingsOf([objectOf(key)], '1.29')).toEqual([
        expect.stringMatching(/was removed in Kubernetes 1\.\d+; use /),
      ]);
  });

  test.each([
    ['admissionregistration.k8s.io/v1 ValidatingAdmissionPolicy', /only from 1\.30$/],
    ['networking.k8s.io/v1beta1 ServiceCIDR', /yet; use networking\.k8s\.io\/v1, which needs Kubernetes 1\.33$/],
  ])('%s is too new for 1.29', async (key, message) => {
    expect(await findingsOf([objectOf(key)], '1.29')).toEqual([expect.stringMatching(message)]);
  });
});

describe('a kind that a CRD could define', () => {
  test.each([
    ['gateway.networking.k8s.io/v1 Gateway', 'give its CRD as a schema'],
    ['autoscaling.k8s.io/v1 VerticalPodAutoscaler', 'give its CRD as a schema'],
    ['serving.knative.dev/v1 Service', 'give its CRD as a schema'],
    ['networking.k8s.io/v1alpha7 Tunnel', 'give its CRD as a schema'],
    ['rbac.authorisation.k8s.io/v1 Role', 'did you mean "rbac.authorization.k8s.io"?'],
  ])('%s is unchecked', async (key, advice) => {
    expect(await findingsOf([objectOf(key)])).toEqual([`no-schema at : no CRD defines this kind; ${advice}`]);
  });

  test("is judged by its CRD in one of Kubernetes' own groups", async () => {
    const crd = definition('Ingres', 'networking.k8s.io');
    crd.metadata.annotations = { 'api-approved.kubernetes.io': 'unapproved' };
    crd.spec.versions[0].name = 'v7';
    expect(await findingsOf([crd, objectOf('networking.k8s.io/v7 Ingres')])).toEqual([]);
  });
});

describe('a deprecated API', () => {
  test('is a warning from the version that deprecates it', async () => {
    expect(await findingsOf([objectOf('v1 Endpoints')], '1.32')).toEqual([]);
    expect(await findingsOf([objectOf('v1 Endpoints')], '1.33')).toEqual([
      'deprecated-api at apiVersion: v1 Endpoints is deprecated since Kubernetes 1.33; use discovery.k8s.io/v1 EndpointSlice',
    ]);
  });

  test('is checked by its own schema until it is removed', async () => {
    const object = {
      ...objectOf('flowcontrol.apiserver.k8s.io/v1beta3 FlowSchema'),
      spec: { matchingPrecedence: 'a' },
    };
    expect(await findingsOf([object], '1.31')).toEqual([
      expect.stringMatching(/^deprecated-api .* was removed in 1\.32; use flowcontrol\.apiserver\.k8s\.io\/v1 /),
      expect.stringMatching(/^schema at spec\.matchingPrecedence/),
    ]);
  });
});

describe('a field that not every version has', () => {
  test('is unknown before the version that added it', async () => {
    const service = named(Service, 'a', { spec: { ports: [{ port: 80 }], trafficDistribution: 'PreferClose' } });
    expect(await findingsOf([service], '1.30')).toEqual([]);
    expect(await findingsOf([service], '1.29')).toEqual([
      'unknown-field at spec.trafficDistribution: Kubernetes 1.29 has no such field; it was added in 1.30',
    ]);
  });

  test('is unknown from the version that removed it', async () => {
    const object = deployment('a');
    object.spec.template.spec.resourceClaims = [{ name: 'gpu', source: { resourceClaimName: 'gpu' } }];
    expect(await findingsOf([object], '1.30')).toEqual([]);
    expect(await findingsOf([object], '1.31')).toEqual([expect.stringMatching(/source: .* it was removed in 1\.31$/)]);
  });
});
