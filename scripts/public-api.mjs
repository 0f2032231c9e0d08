// Reads the public API from the built declarations.
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';

import { isIdentifier } from 'typescript/ast/is';
import { API, SymbolFlags } from 'typescript/sync';

import { root } from './project.mjs';

const folder = join(root, 'dist/cjs/entry');

/** Each entry point's exports, with their doc comments and declarations, and the other types that those mention. */
export function publicApi() {
  const files = readdirSync(folder)
    .sort()
    .map((file) => join(folder, file));
  const api = new API({ cwd: root });
  try {
    const program = api.createProgram(files, {});
    const { checker } = program.getProject();
    const resolved = (symbol) => (symbol.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);
    const nodesOf = (symbol) => symbol.declarations.map((handle) => handle.resolve());
    const describe = (name, symbol) => ({
      name,
      symbol,
      doc: symbol.getDocumentationComment(checker),
      isGenerated: nodesOf(symbol).some((node) => /\/(?:generated|kinds)\//.test(node.getSourceFile().fileName)),
      text: nodesOf(symbol)
        .map((node) => withoutComments(node.getText()))
        .join('\n'),
    });
    const entries = files.map((file) => ({
      entry: basename(file, '.d.ts'),
      exports: checker
        .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)))
        .map((symbol) => describe(symbol.name, resolved(symbol)))
        .sort(byName),
    }));

    const exported = entries.flatMap(({ exports }) => exports);
    const known = new Map(exported.map((each) => [each.symbol.id, each]));
    for (const { symbol, isGenerated } of known.values()) {
      if (isGenerated) continue;
      for (const mention of checker
        .getSymbolAtLocation(nodesOf(symbol).flatMap(namesIn))
        .filter(Boolean)
        .map(resolved)) {
        const isOurs =
          mention.flags & NAMED_TYPE && nodesOf(mention)[0].getSourceFile().fileName.includes('/dist/cjs/');
        if (isOurs && !known.has(mention.id))
          known.set(mention.id, { ...describe(mention.name, mention), isMentioned: true });
      }
    }
    return { entries, mentioned: [...known.values()].filter(({ isMentioned }) => isMentioned).sort(byName) };
  } finally {
    api.close();
  }
}

const NAMED_TYPE = SymbolFlags.Interface | SymbolFlags.TypeAlias | SymbolFlags.Class | SymbolFlags.Enum;

const byName = (a, b) => Number(a.name > b.name) - Number(a.name < b.name);

function namesIn(node) {
  const names = [];
  const visit = (each) => (isIdentifier(each) ? void names.push(each) : each.forEachChild(visit));
  visit(node);
  return names;
}

function withoutComments(text) {
  return text
    .replace(/^\t*\/\*\*.*?\*\/\n/gms, '')
    .replace(/^(?:export )?(?:declare )?/, '')
    .replace(/^\t+/gm, (indent) => '  '.repeat(indent.length));
}

/** The text of each file of the report, by name. Generated types are listed by their names alone. */
export function apiReport({ entries, mentioned }) {
  const linesOf = (items) =>
    `${items.map(({ name, text, isGenerated }) => (isGenerated ? name : new RegExp(`^(?:\\w+ )*${name}\\b`).test(text) ? text : `${name} = ${text}`)).join('\n')}\n`;
  return {
    ...Object.fromEntries(entries.map(({ entry, exports }) => [`${entry}.txt`, linesOf(exports)])),
    'mentioned-types.txt': linesOf(mentioned),
  };
}
