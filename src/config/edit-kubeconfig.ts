import { isMap, isSeq, parseDocument } from 'yaml';

/** A kubeconfig's text with new settings for a user's auth-provider. Its comments stay. */
export function withUserTokens(text: string, user: string, tokens: Record<string, string>): string {
  const document = parseDocument(text, { uniqueKeys: false });
  const users = document.get('users');
  const index = isSeq(users) ? users.items.findIndex((item) => isMap(item) && item.get('name') === user) : -1;
  // The library's own message would quote the file.
  if (index < 0 || document.errors.length > 0) throw new Error('its layout is too unusual to edit');
  for (const [field, value] of Object.entries(tokens)) {
    document.setIn(['users', index, 'user', 'auth-provider', 'config', field], value);
  }
  if (text.trimStart().startsWith('{')) return `${JSON.stringify(document, null, 2)}\n`;
  return document.toString({ lineWidth: 0, indentSeq: false });
}
