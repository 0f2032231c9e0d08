// Kubernetes' format library: `format.dns1123Label().validate(self)`. The text of each complaint is keelson's own.
import { parseRequestUri } from '../../core/formats/request-uri.js';
import { isBase64, isDate, isDateTime, isUuid } from '../../core/formats/strfmt.js';
import {
  isDns1035Label,
  isDnsLabel,
  isDnsSubdomain,
  isLabelKey,
  isLabelValue,
  prefixAsName,
} from '../../core/names.js';
import { chargeCharacters } from '../context.js';
import { type Identified, listOf, opaque } from '../values/values.js';
import { define, type Overload } from './overload.js';

type Test = (text: string) => boolean;

const TESTS = new Map<string, Test>(
  Object.entries({
    dns1123Label: isDnsLabel,
    dns1123Subdomain: isDnsSubdomain,
    dns1035Label: isDns1035Label,
    dns1123LabelPrefix: (text: string) => isDnsLabel(prefixAsName(text)),
    dns1123SubdomainPrefix: (text: string) => isDnsSubdomain(prefixAsName(text)),
    dns1035LabelPrefix: (text: string) => isDns1035Label(prefixAsName(text)),
    qualifiedName: isLabelKey,
    labelValue: isLabelValue,
    uri: (text: string) => parseRequestUri(text) !== undefined,
    uuid: isUuid,
    byte: isBase64,
    date: isDate,
    datetime: isDateTime,
  }),
);

export const FORMATS: Overload[] = [
  ...Array.from(TESTS.keys(), (identity) => define(`format.${identity}(): Format`, () => ({ identity }))),
  define('format.named(string): optional<Format>', (identity: string) =>
    TESTS.has(identity) ? opaque('Format', { identity }) : undefined,
  ),
  define('.validate(Format, string): optional<list<string>>', ({ identity }: Identified, text: string) => {
    chargeCharacters(20 * text.length);
    return TESTS.get(identity)!(text) ? undefined : listOf([`does not have the format ${identity}`]);
  }),
];
