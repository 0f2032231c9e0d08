// Ingresses and IngressClasses.
import { isDnsSubdomain } from '../../../core/names.js';
import type { Field } from '../../field.js';
import { IP_ADDRESS, portNumber } from '../../rules/addresses.js';
import {
  all,
  atMostBytes,
  each,
  exactlyOneOf,
  fields,
  forbidden,
  immutable,
  onCreate,
  oneOf,
  present,
  required,
  type Rule,
  satisfies,
  unlessEmpty,
  when,
} from '../../rules/combinators.js';
import {
  DNS_1035_LABEL,
  dnsLabel,
  dnsSubdomain,
  DOMAIN_PREFIXED_PATH,
  hasFormat,
  pathSegment,
  PORT_NAME,
} from '../../rules/formats.js';
import type { KindRules } from '../kind-rules.js';

const CLASS_ANNOTATION = 'kubernetes.io/ingress.class';

const host: Rule = hasFormat({
  accepts: (text) => text.length <= 253 && isDnsSubdomain(text.replace(/^\*\./, '')),
  description: 'a host name in lower case with no scheme, port or path, such as shop.example.com or *.example.com',
});

const objectReference: Rule = fields({
  apiGroup: dnsSubdomain,
  kind: required(pathSegment),
  name: required(pathSegment),
});

const servicePort: Rule = (port) => {
  const [name, number] = [port.at('name'), port.at('number')];
  if (name.isEmpty && number.isEmpty) port.refuse('needs a name or a number');
  else if (name.isEmpty) portNumber(number);
  else if (number.isEmpty) hasFormat(PORT_NAME)(name);
  else number.given(name).refuse('may not be set beside name');
};

const backend: Rule = all(exactlyOneOf('service', 'resource'), {
  service: fields({ name: required(hasFormat(DNS_1035_LABEL)), port: servicePort }),
  resource: objectReference,
});

const httpPath: Rule = all(
  {
    pathType: present(oneOf('Exact', 'Prefix', 'ImplementationSpecific')),
    path: unlessEmpty(satisfies(({ text }) => text.startsWith('/'), 'does not start with "/"')),
    backend,
  },
  when((path) => ['Exact', 'Prefix'].includes(path.at('pathType').text), {
    path: required(
      satisfies(
        ({ text }) => !/\/\/|%2f|\/\.\.?(?:\/|$)/i.test(text),
        'has "//", "%2F", or a part that is "." or "..", which only the pathType ImplementationSpecific allows',
      ),
    ),
  }),
);

export const INGRESS: KindRules = {
  hasQualifiedFinalizers: true,
  validate: fields(
    {
      spec: fields(
        {
          ingressClassName: dnsSubdomain,
          defaultBackend: backend,
          tls: each({ hosts: each(host), secretName: unlessEmpty(dnsSubdomain) }),
          rules: each({
            host: unlessEmpty((field) =>
              IP_ADDRESS.accepts(field.text)
                ? field.refuseValue('is an IP address, and must be a host name')
                : host(field),
            ),
            http: fields({ paths: required(each(httpPath)) }),
          }),
        },
        (spec) => {
          if (spec.at('rules').isEmpty && !spec.at('defaultBackend').isSet)
            spec.refuse('needs rules or a defaultBackend');
        },
      ),
    },
    onCreate(checkClassAnnotation),
  ),
};

export const INGRESS_CLASS: KindRules = {
  isClusterScoped: true,
  hasQualifiedFinalizers: true,
  validate: fields({
    spec: fields({
      controller: [required(atMostBytes(250), hasFormat(DOMAIN_PREFIXED_PATH)), immutable],
      parameters: all(objectReference, { scope: oneOf('Cluster', 'Namespace') }, (parameters) => {
        const rule =
          parameters.at('scope').text === 'Namespace'
            ? present(dnsLabel)
            : forbidden('unless scope is Namespace', 'scope');
        rule(parameters.at('namespace'));
      }),
    }),
  }),
};

function checkClassAnnotation(ingress: Field): void {
  const [annotation, name] = [
    ingress.at('metadata', 'annotations', CLASS_ANNOTATION),
    ingress.at('spec', 'ingressClassName'),
  ];
  if (annotation.isSet && name.isSet && annotation.text !== name.text)
    annotation
      .given(name)
      .refuseValue(`differs from spec.ingressClassName, which is ${name.quoted}; remove the annotation`);
}
