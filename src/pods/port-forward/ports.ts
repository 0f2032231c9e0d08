import { KeelsonError } from '../../core/errors.js';
import { qualifiedName } from '../../core/kind.js';
import type { Pod, Service } from '../../kinds/core/v1.js';
import { containersOf } from '../containers.js';

interface Declared {
  name?: string;
  protocol?: string;
  port: number;
}

export function isPort(port: unknown): boolean {
  return Number.isInteger(port) && (port as number) > 0 && (port as number) < 2 ** 16;
}

/**
 * Resolves a port's name or number. `offered` is its number on the Service, or else on the Pod, and `remote` is the
 * number that the Pod listens on.
 */
export function resolvePort(port: number | string, pod: Pod, service?: Service): { offered: number; remote: number } {
  if (service === undefined) {
    const declared = containersOf(pod).flatMap(({ ports = [] }) => ports);
    const ports = declared.map((each) => ({ ...each, port: each.containerPort }));
    // A Pod may listen on a port that it does not declare.
    const isUndeclared = typeof port === 'number' && !ports.some((each) => each.port === port);
    const number = isUndeclared ? port : declaredPort(port, ports, pod).port;
    return { offered: number, remote: number };
  }
  const { port: offered, targetPort = offered } = declaredPort(port, service.spec?.ports ?? [], service);
  // The clients of a headless Service reach its Pods directly, so `targetPort` does not apply.
  return { offered, remote: resolvePort(service.spec?.clusterIP === 'None' ? offered : targetPort, pod).remote };
}

function declaredPort<Port extends Declared>(wanted: number | string, ports: Port[], owner: Pod | Service): Port {
  const matches = ports.filter(({ name, port }) => wanted === name || wanted === port);
  const found = matches.find(({ protocol = 'TCP' }) => protocol === 'TCP');
  if (found !== undefined) return found;
  const [title, shown] = [qualifiedName(owner), JSON.stringify(wanted)];
  if (matches[0])
    throw new KeelsonError(`the port ${shown} of ${title} is ${matches[0].protocol}, and only TCP can be forwarded`);
  const known = ports.map(({ name, port }) => (name === undefined ? port : `${port} (${name})`)).join(', ');
  throw new KeelsonError(`${title} has no port ${shown}${known === '' ? '' : `; it has ${known}`}`);
}
