import { isMap, isSeq, parseAllDocuments } from 'yaml';

/** A kubeconfig's text with new settings for a user's auth-provider. Its comments stay. */
export function withUserTokens(text: string, user: string, tokens: Record<string, string>): string {
  const documents = parseAllDocuments(text, { uniqueKeys: false });
  const document = documents.find((each) => isMap(each.contents));
  const users = document?.get('users');
  const index = isSeq(users) ? users.items.findIndex((item) => isMap(item) && item.get('name') === user) : -1;
  // The library's own message would quote the file.
  if (document === undefined || index < 0 || documents.some(({ errors }) => errors.length > 0))
    throw new Error('its layout is too unusual to edit');
  for (const [field, value] of Object.entries(tokens)) {
    document.setIn(['users', index, 'user', 'auth-provider', 'config', field], value);
  }
  if (documents.length === 1 && text.trimStart().startsWith('{')) return `${JSON.stringify(document, null, 2)}\n`;
  return documents.map((each) => each.toString({ lineWidth: 0, indentSeq: false })).join('');
}
