// The Go types whose JSON is not what their schemas say, or which keelson types by hand.

/** A type as it is read, and as it may be written. */
export interface TypePair {
  read: string;
  input: string;
}

export const same = (type: string): TypePair => ({ read: type, input: type });

const MACHINERY = 'io.k8s.apimachinery.pkg';
const EXTENSIONS = 'io.k8s.apiextensions-apiserver.pkg.apis.apiextensions.v1';

export const OBJECT_META: string = `${MACHINERY}.apis.meta.v1.ObjectMeta`;

export const TIME: TypePair = { read: 'string', input: 'keelson.TimeInput' };
export const EMBEDDED_META: TypePair = { read: 'keelson.EmbeddedMeta', input: 'keelson.ObjectMetaInput' };
export const INT_OR_STRING: TypePair = same('number | string');
export const ANY_FIELDS: TypePair = same('keelson.UntypedFields');

export const WELL_KNOWN: ReadonlyMap<string, TypePair> = new Map([
  [OBJECT_META, EMBEDDED_META],
  [`${MACHINERY}.apis.meta.v1.Time`, TIME],
  [`${MACHINERY}.apis.meta.v1.MicroTime`, TIME],
  [`${MACHINERY}.api.resource.Quantity`, { read: 'string', input: 'number | string' }],
  [`${MACHINERY}.util.intstr.IntOrString`, INT_OR_STRING],
  [`${MACHINERY}.runtime.RawExtension`, ANY_FIELDS],
]);

/** Go types whose JSON is either a JSONSchemaProps or the alternative given here, in which `T` is JSONSchemaProps. */
export const SCHEMA_UNIONS: ReadonlyMap<string, string> = new Map([
  [`${EXTENSIONS}.JSONSchemaPropsOrArray`, 'T[]'],
  [`${EXTENSIONS}.JSONSchemaPropsOrBool`, 'boolean'],
  [`${EXTENSIONS}.JSONSchemaPropsOrStringArray`, 'string[]'],
]);
export const SCHEMA_PROPS: string = `${EXTENSIONS}.JSONSchemaProps`;
