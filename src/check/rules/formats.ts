// The formats of names and keys, as apimachinery's `util/validation` has them.
import { isDns1035Label, isDnsLabel, isDnsSubdomain, isLabelKey, isLabelValue } from '../../core/names.js';
import type { Rule } from './combinators.js';

/** A kind of text. `description` follows "is not", as in "is not a DNS label: …". */
export interface Format {
  accepts: (text: string) => boolean;
  description: string;
}

const ENDS = 'with a letter or a digit at each end';

export const DNS_LABEL: Format = {
  accepts: isDnsLabel,
  description: `a DNS label: up to 63 lower-case letters, digits and "-", ${ENDS}`,
};

export const DNS_1035_LABEL: Format = {
  accepts: isDns1035Label,
  description:
    'a DNS label: up to 63 lower-case letters, digits and "-", which start with a letter and do not end in "-"',
};

export const KIND: Format = {
  accepts: (text) => DNS_1035_LABEL.accepts(text.toLowerCase()),
  description: 'a kind: up to 63 letters, digits and "-", which start with a letter and do not end in "-"',
};

export const DNS_SUBDOMAIN: Format = {
  accepts: isDnsSubdomain,
  description: `a DNS subdomain: up to 253 lower-case letters, digits, "-" and ".", ${ENDS} of every part`,
};

/** The format of a label's key, and of much else, such as a finalizer or a taint's key. */
export const QUALIFIED_NAME: Format = {
  accepts: isLabelKey,
  description: `a qualified name: up to 63 letters, digits, "-", "_" and ".", ${ENDS}, perhaps after a prefix such as example.com/`,
};

export const LABEL_VALUE: Format = {
  accepts: isLabelValue,
  description: `a label value: up to 63 letters, digits, "-", "_" and ".", ${ENDS}`,
};

/** The least that any object's name must be, since it is part of a URL. */
export const PATH_SEGMENT: Format = {
  accepts: (text) => text !== '.' && text !== '..' && !/[/%]/.test(text),
  description: 'a name that a URL can hold: it may not be "." or "..", or have "/" or "%"',
};

/** The key of an entry in a ConfigMap or a Secret, which may become a file's name. */
export const DATA_KEY: Format = {
  accepts: (text) => /^[\w.-]{1,253}$/.test(text) && text !== '.' && !text.startsWith('..'),
  description:
    'valid in a ConfigMap or a Secret: up to 253 letters, digits, "-", "_" and ".", which do not start with ".."',
};

export const PORT_NAME: Format = {
  accepts: (text) => text.length <= 15 && isDnsLabel(text) && /[a-z]/.test(text) && !text.includes('--'),
  description: `a port name: up to 15 lower-case letters, digits and single "-", with at least one letter and ${ENDS}`,
};

/** The name of a controller, as an IngressClass or a Job gives it. */
export const DOMAIN_PREFIXED_PATH: Format = {
  accepts: (text) => isDnsSubdomain(/^([^/]+)\/[\w/.~%!$&'()*+,;=:-]+$/.exec(text)?.[1] ?? ''),
  description: 'a domain with a path, such as example.com/controller',
};

/** Refuses a string that does not have the format. */
export function hasFormat({ accepts, description }: Format): Rule {
  return (field) => {
    if (field.isSet && !accepts(field.text)) field.refuseValue(`is not ${description}`);
  };
}

/** Refuses an entry of a map whose key does not have the format. */
export function keyHasFormat({ accepts, description }: Format): Rule {
  return (entry) => {
    const key = String(entry.key);
    const advice = key.startsWith('export ') ? '; an env file takes no "export"' : '';
    if (!accepts(key)) entry.refuse(`the key is not ${description}${advice}`);
  };
}

export const dnsLabel: Rule = hasFormat(DNS_LABEL);
export const dnsSubdomain: Rule = hasFormat(DNS_SUBDOMAIN);
export const qualifiedName: Rule = hasFormat(QUALIFIED_NAME);
export const labelValue: Rule = hasFormat(LABEL_VALUE);
export const pathSegment: Rule = hasFormat(PATH_SEGMENT);
