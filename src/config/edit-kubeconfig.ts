// Changes to the text of a kubeconfig. Its comments stay.
import { type Document, isMap, isSeq, parseAllDocuments } from 'yaml';

import type { Section } from './kubeconfig.js';

/** With new settings for a user's auth-provider. */
export function withUserTokens(text: string, user: string, tokens: Record<string, string>): string {
  return edited(text, (document) => {
    const index = indexOf(document, 'user', user);
    if (index < 0) throw unusual();
    for (const [field, value] of Object.entries(tokens))
      document.setIn(['users', index, 'user', 'auth-provider', 'config', field], value);
  });
}

export function withCurrentContext(text: string, name: string): string {
  return edited(text, (document) => document.set('current-context', name));
}

/** With some fields of a context set, which is added if it is not there. */
export function withContext(text: string, name: string, fields: Record<string, string>): string {
  return edited(text, (document) => {
    if (!isSeq(document.get('contexts'))) document.set('contexts', document.createNode([]));
    if (indexOf(document, 'context', name) < 0) document.addIn(['contexts'], document.createNode({ name }));
    const path = ['contexts', indexOf(document, 'context', name), 'context'];
    if (!isMap(document.getIn(path))) {
      // An alias would be lost, and a change to what it stands for would reach other contexts.
      if (document.getIn(path)) throw unusual();
      document.setIn(path, document.createNode({}));
    }
    for (const [field, value] of Object.entries(fields)) document.setIn([...path, field], value);
  });
}

function indexOf(document: Document, section: Section, name: string): number {
  const list = document.get(`${section}s`);
  return isSeq(list) ? list.items.findIndex((item) => isMap(item) && item.get('name') === name) : -1;
}

function edited(text: string, change: (document: Document) => void): string {
  // To kubectl, a context named `no` needs quotes.
  const documents = parseAllDocuments(text, { uniqueKeys: false, compat: 'yaml-1.1', logLevel: 'error' });
  const document = documents.find((each) => isMap(each.contents));
  // The library's own message would quote the file.
  if (document === undefined || documents.some(({ errors }) => errors.length > 0)) throw unusual();
  change(document);
  if (documents.length === 1 && text.trimStart().startsWith('{')) return `${JSON.stringify(document, null, 2)}\n`;
  return documents.map((each) => each.toString({ lineWidth: 0, indentSeq: false })).join('');
}

function unusual(): Error {
  return new Error('its layout is too unusual to edit');
}
