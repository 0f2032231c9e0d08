// A container's `env` and `envFrom`.
import type { Field } from '../../../field.js';
import {
  all,
  each,
  exactlyOneOf,
  fields,
  required,
  type Rule,
  satisfies,
  unlessEmpty,
} from '../../../rules/combinators.js';
import { DATA_KEY, DNS_SUBDOMAIN, dnsSubdomain, type Format, hasFormat } from '../../../rules/formats.js';
import { fieldRefTo, resourceFieldRef } from '../downward-api.js';
import { needsFeatureGate } from '../feature-gates.js';

const NAME: Format = {
  accepts: (text) => /^[ -<>-~]+$/.test(text),
  description: 'the name of a variable: printable ASCII characters other than "="',
};

const NAME_BEFORE_1_32: Format = {
  accepts: (text) => /^[a-zA-Z_.-][\w.-]*$/.test(text) && text !== '.' && !text.startsWith('..'),
  description: 'the name of a variable before Kubernetes 1.32: letters, digits, "_", "-" and ".", with no digit first',
};

function variableName(name: Field): void {
  hasFormat(name.subject.minorVersion >= 32 ? NAME : NAME_BEFORE_1_32)(name);
}

const keyRef = fields({ name: required(dnsSubdomain), key: required(hasFormat(DATA_KEY)) });
const oneSource = exactlyOneOf('fieldRef', 'resourceFieldRef', 'configMapKeyRef', 'secretKeyRef');

const valueFrom = fields(
  {
    fieldRef: fieldRefTo(
      'spec.nodeName',
      'spec.serviceAccountName',
      'status.hostIP',
      'status.hostIPs',
      'status.podIP',
      'status.podIPs',
    ),
    resourceFieldRef,
    configMapKeyRef: keyRef,
    secretKeyRef: keyRef,
  },
  (source) => {
    const file = source.at('fileKeyRef');
    if (file.isSet && source.size === 1) needsFeatureGate('EnvFiles')(file);
    else oneSource(source);
  },
);

const variables: Rule = each({ name: required(variableName), valueFrom }, (variable) => {
  const source = variable.at('valueFrom');
  if (source.isSet && !variable.at('value').isEmpty)
    source.given(variable.at('value')).refuse('may not be set beside value');
});

/** A repeated name is of use only where a value reads the earlier one, as in `PATH: $(PATH):/opt`. */
function warnOfHiddenVariables(list: Field): void {
  const unread = new Map<string, Field>();
  for (const variable of list.parts) {
    for (const [, read] of variable.at('value').text.matchAll(/\$\(([^()]*)\)/g)) unread.delete(read!);
    const name = variable.at('name');
    const hidden = unread.get(name.text);
    if (hidden !== undefined && !name.isEmpty && !hidden.equals(variable))
      name.refuse(
        `${name.quoted} hides env[${hidden.key}], which has the same name; remove one of the two`,
        'no-effect',
      );
    unread.set(name.text, variable);
  }
}

export const env: Rule = all(variables, warnOfHiddenVariables);

// The server validates this name as it does a `generateName`, so a last dash passes.
const wholeObjectRef = fields({
  name: required(
    satisfies(({ text }) => DNS_SUBDOMAIN.accepts(text.replace(/.-$/s, 'a')), `is not ${DNS_SUBDOMAIN.description}`),
  ),
});

export const envFrom: Rule = each(
  { prefix: unlessEmpty(variableName), configMapRef: wholeObjectRef, secretRef: wholeObjectRef },
  exactlyOneOf('configMapRef', 'secretRef'),
);
