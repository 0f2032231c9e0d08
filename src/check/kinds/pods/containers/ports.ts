// The `ports` of containers.
import type { Field } from '../../../field.js';
import { portNumber, protocol } from '../../../rules/addresses.js';
import { all, each, refuseRepeats, required, type Rule, unique, unlessEmpty } from '../../../rules/combinators.js';
import { hasFormat, PORT_NAME } from '../../../rules/formats.js';

export const ports: Rule = all(
  each({
    name: unlessEmpty(hasFormat(PORT_NAME)),
    containerPort: required(portNumber),
    hostPort: unlessEmpty(portNumber),
    protocol,
  }),
  unique('name'),
);

export function checkHostPorts(spec: Field): void {
  const running = spec.at('containers').parts.flatMap(portsOnHost);
  // Init containers run one at a time, so each has the node's ports to itself.
  for (const together of [running, ...spec.at('initContainers').parts.map(portsOnHost)]) {
    refuseRepeats(together, 'hostPort', 'is taken by another port with the same protocol and hostIP', [
      'protocol',
      'hostIP',
    ]);
  }
  if (!spec.at('hostNetwork').isTrue) return;
  for (const port of running) {
    if (port.at('hostPort').number !== port.at('containerPort').number)
      port
        .at('hostPort')
        .given(port.at('containerPort'), spec.at('hostNetwork'))
        .refuseValue('must equal containerPort when hostNetwork is true');
  }
}

function portsOnHost(container: Field): Field[] {
  return container.at('ports').parts.filter((port) => !port.at('hostPort').isEmpty);
}
