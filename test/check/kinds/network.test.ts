import { describe, expect, test } from 'vitest';

import { freshClient, uniqueName } from '../../support/cluster.js';
import { named, Service } from '../../support/objects.js';
import { expectVerdict } from '../../support/verdicts.js';

const networking = (kind) => ({ apiVersion: 'networking.k8s.io/v1', kind });
const service = (spec, annotations?) =>
  named(Service, 'a', { metadata: { annotations }, spec: { ports: [{ port: 80 }], ...spec } });
const ports = (...list) => service({ ports: list });
const balanced = (spec = {}, annotations?) => service({ type: 'LoadBalancer', ...spec }, annotations);
const alias = (spec = {}) => service({ type: 'ExternalName', externalName: 'db.example.com', ...spec });
const headless = (spec = {}) => service({ clusterIP: 'None', ...spec });
const RANGES = 'service.beta.kubernetes.io/load-balancer-source-ranges';

describe('a Service', () => {
  test.each([
    ['a name that starts with a digit', { ...service({}), metadata: { name: '1a' } }, 'metadata.name'],
    ['no ports', ports(), 'spec.ports'],
    ['headless with no ports', headless({ ports: [] }), undefined],
    ['a port with no number', ports({ name: 'a' }), 'spec.ports[0].port'],
    ['two ports with one name', ports({ name: 'a', port: 1 }, { port: 2 }), 'spec.ports[1].name'],
    ['a name twice', ports({ name: 'a', port: 1 }, { name: 'a', port: 2 }), 'spec.ports[1].name'],
    ['a port twice', ports({ name: 'a', port: 1 }, { name: 'b', port: 1, protocol: 'TCP' }), 'spec.ports[1].port'],
    ['a port for two protocols', ports({ name: 'a', port: 1 }, { name: 'b', port: 1, protocol: 'UDP' }), undefined],
    ['a long port name', ports({ name: 'longer-than-fifteen', port: 1, protocol: '', targetPort: 0 }), undefined],
    ['a quoted target port', ports({ port: 1, targetPort: '80' }), 'spec.ports[0].targetPort'],
    ['an empty appProtocol', ports({ port: 1, appProtocol: '' }), 'spec.ports[0].appProtocol'],
    ['a node port on ClusterIP', ports({ port: 1, nodePort: 30_001 }), 'spec.ports[0].nodePort'],
    ['a node port on ExternalName', alias({ ports: [{ port: 1, nodePort: -1 }] }), undefined],
    ['a headless NodePort', headless({ type: 'NodePort' }), 'spec.clusterIP'],
    ['none in lower case', service({ clusterIP: 'none' }), 'spec.clusterIP'],
    ['clusterIPs alone', service({ clusterIPs: ['None'] }), 'spec.clusterIPs[0]'],
    ['None beside an address', headless({ clusterIPs: ['None', 'fd00::1'] }), 'spec.clusterIPs'],
    ['an address of the other family', service({ clusterIP: '10.0.0.9', ipFamilies: ['IPv6'] }), 'spec.clusterIP'],
    ['two families with no policy', service({ ipFamilies: ['IPv4', 'IPv6'] }), 'spec.ipFamilyPolicy'],
    ['two families, headless with no selector', headless({ ipFamilies: ['IPv4', 'IPv6'] }), undefined],
    ['an external name that ends in a dot', alias({ externalName: 'db.example.com.' }), undefined],
    ['no external name', alias({ externalName: '' }), 'spec.externalName'],
    ['a headless external name', alias({ clusterIP: 'None' }), 'spec.clusterIP'],
    ['an unused external name', service({ externalName: 'A_' }), undefined],
    ['a traffic policy on ClusterIP', service({ externalTrafficPolicy: 'Local' }), 'spec.externalTrafficPolicy'],
    [
      'a traffic policy with externalIPs',
      service({ externalTrafficPolicy: 'Local', externalIPs: ['192.0.2.1'] }),
      undefined,
    ],
    ['a health check with no need', balanced({ healthCheckNodePort: 30_002 }), 'spec.healthCheckNodePort'],
    ['a class on ClusterIP', service({ loadBalancerClass: 'a' }), 'spec.loadBalancerClass'],
    [
      'no node ports on ClusterIP',
      service({ allocateLoadBalancerNodePorts: false }),
      'spec.allocateLoadBalancerNodePorts',
    ],
    ['a padded source range', balanced({ loadBalancerSourceRanges: [' 10.0.0.1/8 '] }), undefined],
    [
      'an address as a source range',
      balanced({ loadBalancerSourceRanges: ['10.0.0.1'] }),
      'spec.loadBalancerSourceRanges[0]',
    ],
    ['source ranges in an annotation', balanced({}, { [RANGES]: '10.0.0.0/8, fd00::/8' }), undefined],
    ['a comma too many', balanced({}, { [RANGES]: '10.0.0.0/8,' }), `metadata.annotations[${RANGES}]`],
    ['an unused affinity timeout', service({ sessionAffinityConfig: { clientIP: { timeoutSeconds: 0 } } }), undefined],
    [
      'an affinity timeout of zero',
      service({ sessionAffinity: 'ClientIP', sessionAffinityConfig: { clientIP: { timeoutSeconds: 0 } } }),
      'spec.sessionAffinityConfig.clientIP.timeoutSeconds',
    ],
    ['traffic for the same node', service({ trafficDistribution: 'PreferSameNode' }), undefined],
    ['another distribution', service({ trafficDistribution: 'Close' }), 'spec.trafficDistribution'],
  ])('%s', (_, object, path) => expectVerdict(object, path));

  test('gets a warning for a node port that a dry run passes, and a real create on a default cluster refuses', async () => {
    const object = service({ type: 'NodePort', ports: [{ port: 80, nodePort: 8080 }] });
    expect(await expectVerdict(object, undefined)).toMatchObject([
      { rule: 'node-port-range', path: 'spec.ports[0].nodePort' },
    ]);
    await expect((await freshClient()).create(object)).rejects.toThrow('30000-32767');
  });

  test.each([
    ['becomes headless', service({}), headless(), 'spec.clusterIP'],
    ['drops None, and stays headless', headless(), service({ ports: [] }), undefined],
    ['drops None to be a NodePort', headless(), service({ type: 'NodePort' }), 'spec.clusterIP'],
    ['keeps None as an ExternalName', headless(), alias({ clusterIP: 'None' }), undefined],
    ['becomes headless from ExternalName', alias(), headless({ type: 'ClusterIP' }), undefined],
    ['gains a class', balanced(), balanced({ loadBalancerClass: 'a' }), 'spec.loadBalancerClass'],
    [
      'keeps the fields of a LoadBalancer as ClusterIP',
      balanced({ loadBalancerClass: 'a', externalTrafficPolicy: 'Local' }),
      service({ type: 'ClusterIP', loadBalancerClass: 'a', externalTrafficPolicy: 'Local' }),
      undefined,
    ],
    [
      'changes a field of a LoadBalancer as ClusterIP',
      balanced({ externalTrafficPolicy: 'Local' }),
      service({ type: 'ClusterIP', externalTrafficPolicy: 'Cluster' }),
      'spec.externalTrafficPolicy',
    ],
  ])('%s', (_, old, object, path) => expectVerdict(object, path, { old }));
});

describe('an IP address', () => {
  test.each([
    '010.000.2.1',
    '::ffff:192.0.2.1',
    '2001:DB8:0:0:0:0:0:1',
    '2001:000db8::',
    '1:2:3:4:5:6:7::',
    '1::192.0.2.1',
  ])('%s is read', (ip) => expectVerdict(service({ externalIPs: [ip] }), undefined));

  test.each([
    '',
    '192.0.2',
    '192.0.2.256',
    '192.0.2.1.',
    ' 192.0.2.1',
    '1::2::3',
    '1:2:3:4:5:6:7:8::',
    ':1::',
    '1::1%eth0',
    '12345::',
    '0.0.0.0',
    '::',
    '::1',
    '127.1.1.1',
    '::ffff:127.0.0.1',
    '169.254.0.1',
    '224.0.0.9',
    'febf::1',
    'ff12::1',
  ])('"%s" is refused as an external one', (ip) =>
    expectVerdict(service({ externalIPs: [ip] }), 'spec.externalIPs[0]'),
  );
});

describe('an Ingress', () => {
  const backend = { service: { name: 'a', port: { number: 80 } } };
  const ingress = (spec, annotations?) =>
    named(networking('Ingress'), 'a', { metadata: { annotations }, spec: { defaultBackend: backend, ...spec } });
  const route = (path, pathType?) => ingress({ rules: [{ http: { paths: [{ path, pathType, backend }] } }] });
  const to = (name, port) => ingress({ defaultBackend: { service: { name, port } } });
  const PATH = 'spec.rules[0].http.paths[0]';

  test.each([
    ['nowhere to go', ingress({ defaultBackend: null }), 'spec'],
    ['a wildcard host', ingress({ rules: [{ host: '*.example.com' }], tls: [{ hosts: ['192.0.2.1'] }] }), undefined],
    ['a wildcard inside a host', ingress({ rules: [{ host: 'a.*.example.com' }] }), 'spec.rules[0].host'],
    ['an address as a host', ingress({ rules: [{ host: '192.0.2.1' }] }), 'spec.rules[0].host'],
    ['an empty TLS host', ingress({ tls: [{ hosts: [''] }] }), 'spec.tls[0].hosts[0]'],
    ['no pathType', route('/'), `${PATH}.pathType`],
    ['no prefix', route(undefined, 'Prefix'), `${PATH}.path`],
    ['a prefix that ends in a dot', route('/a/.', 'Prefix'), `${PATH}.path`],
    ['a prefix with a hidden folder', route('/.well-known/..a', 'Prefix'), undefined],
    ['any path of an implementation', route('//a/../(.*)', 'ImplementationSpecific'), undefined],
    ['a relative path', route('a', 'ImplementationSpecific'), `${PATH}.path`],
    ['no port', to('a', undefined), 'spec.defaultBackend.service.port'],
    ['a port name and number', to('a', { name: 'a', number: 1 }), 'spec.defaultBackend.service.port.number'],
    ['a Service in another namespace', to('a.b', { number: 1 }), 'spec.defaultBackend.service.name'],
    [
      'two classes',
      ingress({ ingressClassName: 'a' }, { 'kubernetes.io/ingress.class': 'b' }),
      'metadata.annotations[kubernetes.io/ingress.class]',
    ],
  ])('%s', (_, object, path) => expectVerdict(object, path));

  test('may be given two classes in an update', () =>
    expectVerdict(ingress({ ingressClassName: 'a' }, { 'kubernetes.io/ingress.class': 'b' }), undefined, {
      old: ingress({}),
    }));
});

describe('an IngressClass', () => {
  const name = uniqueName();
  const ingressClass = (spec = {}) =>
    named(networking('IngressClass'), name, { spec: { controller: 'a.example/b', ...spec } });
  const withParameters = (fields) => ingressClass({ parameters: { kind: 'A', name: 'a', ...fields } });

  test.each([
    ['a controller with a long path', ingressClass({ controller: 'a.example/B/c:d' }), undefined],
    ['a controller with no path', ingressClass({ controller: 'nginx' }), 'spec.controller'],
    ['parameters in a namespace', withParameters({ scope: 'Namespace', namespace: 'a' }), undefined],
    ['a namespace with no scope', withParameters({ namespace: 'a' }), 'spec.parameters.namespace'],
    ['a scope with no namespace', withParameters({ scope: 'Namespace' }), 'spec.parameters.namespace'],
  ])('%s', (_, object, path) => expectVerdict(object, path));

  test('keeps its controller', () =>
    expectVerdict(ingressClass({ controller: 'a.example/c' }), 'spec.controller', { old: ingressClass() }));
});

describe('a NetworkPolicy', () => {
  const policy = (spec) => named(networking('NetworkPolicy'), 'a', { spec });
  const from = (peer) => policy({ ingress: [{ from: [peer] }] });
  const block = (cidr, ...except) => from({ ipBlock: { cidr, except } });
  const port = (range) => policy({ egress: [{ ports: [range] }] });
  const PEER = 'spec.ingress[0].from[0]';

  test.each([
    ['an empty peer', from({}), PEER],
    ['empty selectors', from({ podSelector: {}, namespaceSelector: {} }), undefined],
    ['a block beside a selector', from({ podSelector: {}, ipBlock: { cidr: '10.0.0.0/8' } }), `${PEER}.ipBlock`],
    ['exceptions', block('10.0.0.1/08', '10.1.0.1/16', '::ffff:10.2.0.0/112'), undefined],
    ['a prefix of 33', block('10.0.0.0/33'), `${PEER}.ipBlock.cidr`],
    ['an exception outside', block('10.0.0.0/8', '11.0.0.0/16'), `${PEER}.ipBlock.except[0]`],
    ['an exception of everything', block('10.0.0.0/8', '10.0.0.0/8'), `${PEER}.ipBlock.except[0]`],
    ['an exception of the other family', block('::/0', '10.0.0.0/8'), `${PEER}.ipBlock.except[0]`],
    ['a range of one port', port({ port: 2, endPort: 2 }), undefined],
    ['a backward range', port({ port: 2, endPort: 1 }), 'spec.egress[0].ports[0].endPort'],
    ['a range from a name', port({ port: 'a', endPort: 1 }), 'spec.egress[0].ports[0].endPort'],
    ['a type twice', policy({ policyTypes: ['Ingress', 'Ingress'] }), undefined],
    ['three types', policy({ policyTypes: ['Ingress', 'Ingress', 'Egress'] }), 'spec.policyTypes'],
  ])('%s', (_, object, path) => expectVerdict(object, path));
});

describe('endpoints', () => {
  const endpoints = (subset) => named({ apiVersion: 'v1', kind: 'Endpoints' }, 'a', { subsets: [subset] });
  const slice = (addressType, address, fields = {}) =>
    named({ apiVersion: 'discovery.k8s.io/v1', kind: 'EndpointSlice' }, 'a', {
      addressType,
      endpoints: [{ addresses: [address] }],
      ...fields,
    });
  const addresses = [{ ip: '192.0.2.1' }];
  const ADDRESS = 'endpoints[0].addresses[0]';

  test.each([
    ['a subset with no address', endpoints({ ports: [{ port: 1 }] }), 'subsets[0]'],
    ['a subset with no port', endpoints({ notReadyAddresses: addresses }), undefined],
    [
      'a subset with unnamed ports',
      endpoints({ addresses, ports: [{ port: 1 }, { port: 2 }] }),
      'subsets[0].ports[0].name',
    ],
    ['a host name as an address', endpoints({ addresses: [{ ip: 'a.example' }] }), 'subsets[0].addresses[0].ip'],
    ['a slice of the other family', slice('IPv4', 'fd00::1'), ADDRESS],
    ['a slice of IPv6', slice('IPv6', 'fd00:0:1::1'), undefined],
    ['a slice of IPv6 in capitals', slice('IPv6', 'FD00::1'), ADDRESS],
    ['a slice of names', slice('FQDN', 'a.example.'), undefined],
    ['a slice of short names', slice('FQDN', 'a'), ADDRESS],
    ['a slice with any port number', slice('IPv4', '192.0.2.1', { ports: [{ port: -1 }, { name: 'a' }] }), undefined],
    ['a slice with unnamed ports', slice('IPv4', '192.0.2.1', { ports: [{ port: 1 }, { port: 2 }] }), 'ports[1]'],
  ])('%s', (_, object, path) => expectVerdict(object, path));

  test('a slice keeps its type', () =>
    expectVerdict(slice('IPv6', 'fd00::1'), 'addressType', { old: slice('IPv4', '192.0.2.1') }));
});
