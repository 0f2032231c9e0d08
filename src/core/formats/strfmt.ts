// The formats of kube-openapi's `strfmt` that both a CRD's schema and its CEL rules can name.

export function isBase64(text: string): boolean {
  return text.length % 4 === 0 && /^[A-Za-z\d+/]+={0,2}$/.test(text);
}

export function isDate(text: string): boolean {
  return /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text) === true;
}

/** Any character may stand before the decimals, and whatever follows a second "T" is ignored. */
export function isDateTime(text: string): boolean {
  const [date = '', time = ''] = text.toLowerCase().split('t', 2);
  return isDate(date) && /^(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:[^\n]\d+)?(?:z|[+-]\d\d:\d\d)$/u.test(time);
}

/** The dashes may be left out. With no `version`, any will do. */
export function isUuid(text: string, version: string = ''): boolean {
  const [, own, variant] =
    /^[\da-f]{8}-?[\da-f]{4}-?([\da-f])[\da-f]{3}-?([\da-f])[\da-f]{3}-?[\da-f]{12}$/i.exec(text) ?? [];
  return own !== undefined && (version === '' || (own === version && (version === '3' || /[89ab]/i.test(variant!))));
}
