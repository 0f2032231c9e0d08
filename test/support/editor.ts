// Asks TypeScript's language service what an editor would show.
import { join } from 'node:path';

import { API } from 'typescript/sync';

const CURSOR = '‸';

/** The files of a project with one module for each snippet, in which `‸` marks the cursor. */
export function filesOf(preamble, snippets) {
  return Object.fromEntries(snippets.map((code, index) => [`${index}.ts`, preamble + code.replace(CURSOR, '')]));
}

/** For each snippet of `filesOf`: the names offered at its cursor, its errors, and what is struck through. */
export function askEditor(folder, preamble, snippets) {
  const api = new API({ cwd: folder });
  try {
    const config = join(folder, 'tsconfig.json');
    const { program, languageService } = api.createSnapshot({ openProjects: [config] }).getConfiguredProject(config);
    return new Map(
      snippets.map((code, index) => {
        const file = join(folder, `${index}.ts`);
        const at = (preamble + code).indexOf(CURSOR);
        const offered = at < 0 ? [] : (languageService.getCompletionsAtPosition(file, at)?.entries ?? []);
        const deprecations = program.getSuggestionDiagnostics(file).filter((each) => each.reportsDeprecated);
        const answer = {
          completions: offered.map(({ name }) => name),
          errors: program.getSemanticDiagnostics(file).map(textOf).join('\n'),
          deprecations: deprecations.map(textOf),
        };
        return [code, answer];
      }),
    );
  } finally {
    api.close();
  }
}

function textOf({ text, messageChain = [] }) {
  return [text, ...messageChain.map(textOf)].join('\n');
}
