// The references to a Service's port: from Ingresses, routes of the Gateway API, webhooks and APIServices.
import type { Field } from '../../field.js';
import type { Reference } from './by-name.js';
import { type InputObject, textsAt } from './inventory.js';
import { reportDangling, reportLacking } from './report.js';

const HTTPS_PORT = 443;

export function* referencesOfIngress({ root }: InputObject): Iterable<Reference> {
  const paths = root.at('spec', 'rules').parts.flatMap((rule) => rule.at('http', 'paths').parts);
  for (const backend of [root.at('spec', 'defaultBackend'), ...paths.map((path) => path.at('backend'))]) {
    const [name, number] = [backend.at('service', 'port', 'name'), backend.at('service', 'port', 'number')];
    // For the AWS Load Balancer Controller, this name of a port means that the backend is no Service.
    if (name.text !== 'use-annotation')
      yield portReference(backend.at('service', 'name'), name.isEmpty ? number : name);
  }
  // An ingress controller may read a certificate from another namespace, and an issuer may make it later.
  for (const tls of root.at('spec', 'tls').parts)
    yield { name: tls.at('secretName'), groupKind: 'Secret', isOptional: true };
}

export function* referencesOfRoute({ root }: InputObject): Iterable<Reference> {
  for (const backend of root.at('spec', 'rules').parts.flatMap((rule) => rule.at('backendRefs').parts)) {
    if (backend.at('group').isEmpty && ['', 'Service'].includes(backend.at('kind').text))
      yield { ...portReference(backend.at('name'), backend.at('port')), namespace: backend.at('namespace') };
  }
  for (const parent of root.at('spec', 'parentRefs').parts) {
    if (!['', 'Gateway'].includes(parent.at('kind').text)) continue;
    const section = parent.at('sectionName');
    yield {
      name: parent.at('name'),
      namespace: parent.at('namespace'),
      groupKind: 'Gateway.gateway.networking.k8s.io',
      ifFound(gateway): void {
        const names = gateway.namesBy(listenerNamesOf);
        if (section.text !== '' && !names.has(section.text)) reportLacking(section, gateway, 'listener', names);
      },
    };
  }
}

/** For the `service` through which the API server calls a webhook or an aggregated API. */
export function calledService(service: Field): Reference {
  return { ...portReference(service.at('name'), service.at('port'), HTTPS_PORT), namespace: service.at('namespace') };
}

/** `port` holds a name or a number. If it is empty, `defaultPort` is meant. */
function portReference(name: Field, port: Field, defaultPort: number = 0): Reference {
  const wanted = port.text || String(port.number || defaultPort);
  const portsOf = port.text === '' ? portNumbersOf : portNamesOf;
  const fits = (service: InputObject): boolean =>
    wanted === '0' || !hasOwnPorts(service) || service.namesBy(portsOf).has(wanted);
  const ifFound = (service: InputObject): void => {
    if (fits(service)) return;
    if (port.isEmpty)
      reportDangling(port, `${service.toString()} has no port ${wanted}, which is the default; set "port"`);
    else reportLacking(port, service, port.text === '' ? 'port' : 'port named', service.namesBy(portsOf));
  };
  return { name, groupKind: 'Service', fits, ifFound };
}

/** An ExternalName Service is only an alias in DNS, so any port may be used with it. */
function hasOwnPorts({ root }: InputObject): boolean {
  return root.at('spec', 'type').text !== 'ExternalName';
}

export function portNamesOf({ root }: InputObject): string[] {
  return textsAt(root.at('spec', 'ports').parts, 'name');
}

function portNumbersOf({ root }: InputObject): string[] {
  return root.at('spec', 'ports').parts.map((port) => String(port.at('port').number));
}

function listenerNamesOf({ root }: InputObject): string[] {
  return textsAt(root.at('spec', 'listeners').parts, 'name');
}
