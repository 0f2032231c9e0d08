// A container's probes and lifecycle hooks.
import type { Field } from '../../../field.js';
import { portNumber, portNumberOrName } from '../../../rules/addresses.js';
import {
  all,
  atLeast,
  each,
  exactlyOneOf,
  fields,
  forbidden,
  oneOf,
  present,
  required,
  type Rule,
  satisfies,
  type Shape,
} from '../../../rules/combinators.js';

const headerName = satisfies(
  ({ text }) => /^[a-zA-Z\d-]+$/.test(text),
  'is not a header name: letters, digits and "-"',
);

const ACTIONS: Shape = {
  exec: fields({ command: required() }),
  httpGet: fields({
    port: present(portNumberOrName),
    scheme: oneOf('HTTP', 'HTTPS'),
    httpHeaders: each({ name: headerName }),
  }),
  tcpSocket: fields({ port: present(portNumberOrName) }),
};

const probe = fields(
  {
    ...ACTIONS,
    grpc: fields({ port: portNumber }),
    initialDelaySeconds: atLeast(0),
    timeoutSeconds: atLeast(0),
    periodSeconds: atLeast(0),
    failureThreshold: atLeast(0),
  },
  exactlyOneOf(...Object.keys(ACTIONS), 'grpc'),
);

/** A liveness or a startup probe, whose failure stops the container. */
const fatalProbe = all(probe, {
  successThreshold: satisfies(({ number }) => number === 1, 'must be 1, except in a readiness probe'),
  terminationGracePeriodSeconds: atLeast(1),
});

export const probes: Rule = fields({
  livenessProbe: fatalProbe,
  startupProbe: fatalProbe,
  readinessProbe: all(probe, {
    successThreshold: atLeast(0),
    terminationGracePeriodSeconds: forbidden('in a readiness probe'),
  }),
});

const hook = fields(ACTIONS, exactlyOneOf(...Object.keys(ACTIONS), 'sleep'));

/** The rules of a container's `lifecycle`, in a Pod with this `terminationGracePeriodSeconds`. */
export function lifecycleWithin(gracePeriod: Field): Rule {
  const sleep = (seconds: Field): void => {
    atLeast(seconds.subject.minorVersion >= 33 ? 0 : 1)(seconds);
    if (seconds.isSet && seconds.number > gracePeriod.number)
      seconds
        .given(gracePeriod)
        .refuseValue(`is more than the Pod's terminationGracePeriodSeconds, ${gracePeriod.quoted}`);
  };
  return each(hook, (handler) => sleep(handler.at('sleep', 'seconds')));
}
