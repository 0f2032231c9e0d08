// `keelson check -o github`: the workflow commands by which a step of GitHub Actions annotates the lines of a change.
import { sep } from 'node:path';

import type { Finding } from '../../../check/finding.js';
import { visible } from '../columns.js';
import { counted, describeFindings, groupedByCause, groupedByKind } from './describe.js';

const COMMANDS = { error: 'error', warning: 'warning', unchecked: 'notice' } as const;

export function formatFindingsForGitHub(findings: readonly Finding[]): string {
  const { single, kinds } = groupedByKind(findings);
  const ofKinds = kinds.map((group) => {
    const { object, message } = group[0]!;
    const subject = `${object!.apiVersion} ${object!.kind}, ${counted(group.length, 'object')}`;
    return commandFor(group[0]!, `${subject}: ${message}`);
  });
  return [...groupedByCause(single).map((group) => commandFor(group[0]!, describeFindings(group))), ...ofKinds].join(
    '',
  );
}

function commandFor({ severity, rule, source = {} }: Finding, text: string): string {
  const { file, line, column: col } = source;
  const properties = Object.entries({ file: file?.replaceAll(sep, '/'), line, col, title: `keelson check: ${rule}` })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${visible(String(value)).replace(/[%:,]/g, encodeURIComponent)}`);
  // `visible` has spelt out each line break, so no text can start a command of its own.
  return `::${COMMANDS[severity]} ${properties.join(',')}::${visible(text).replaceAll('%', '%25')}\n`;
}
