import { existsSync } from 'node:fs';
import { join } from 'node:path';

import { Option } from 'commander';

import { KeelsonError } from '../../../core/errors.js';
import { blameLines } from '../../../kustomize/blame/blame-lines.js';
import { blame } from '../../../kustomize/blame/blame.js';
import type { BlameTarget } from '../../../kustomize/blame/find-resource.js';
import { buildYamlOn } from '../../../kustomize/build.js';
import { withBuildHost } from '../../build-host.js';
import { type BuildFlags, building, buildOptionsOf, warnOfIdleFlags } from '../../flags/build.js';
import { refuseConnectionFlags } from '../../flags/connection.js';
import { shortFlagValue } from '../../flags/values.js';
import { formatBlamedDocuments, formatEntriesAsJson, formatHistories } from '../../printers/blame.js';
import { printAll, printWarning } from '../../terminal/print.js';
import type { Verb } from '../../verb.js';

interface BlameFlags extends BuildFlags {
  kustomize: string;
  output?: 'json';
  namespace?: string;
}

export function define(verb: Verb): void {
  verb
    .argument('[object]', 'TYPE/NAME, by its final name or an earlier one; with -n, in that namespace')
    .argument('[path]', 'a field, such as spec.containers[0].image, whose history is then shown')
    .option('-k, --kustomize <folder>', 'the folder of the kustomization', shortFlagValue, '.')
    .addOption(new Option('-o, --output <format>', 'print the history of each value as data').choices(['json']))
    .flags(building())
    .hook('preAction', () => refuseConnectionFlags(verb, ['--namespace']))
    .configureHelp({ showGlobalOptions: false })
    .examples(
      'blame -k overlays/prod',
      'blame -k overlays/prod deploy/web spec.replicas',
      'blame -k overlays/prod deploy/web -o json',
    )
    .handler(run);
}

async function run(flags: BlameFlags, [name, path]: string[]): Promise<void> {
  if (name !== undefined && flags.kustomize === '.' && existsSync(join(name, 'kustomization.yaml')))
    throw new KeelsonError(`blame takes its kustomization with -k, as in blame -k ${name}`);
  const object = targetOf(name, flags.namespace);
  warnOfIdleFlags(flags);
  const built = await withBuildHost((host, signal) =>
    buildYamlOn(host, flags.kustomize, {
      ...buildOptionsOf(flags),
      keepQuotes: flags.keepQuotes,
      history: true,
      signal,
    }),
  );
  for (const { message } of built.warnings) printWarning(message);
  if (flags.output === 'json') return printAll(formatEntriesAsJson(blame(built, object, path)));
  const hasColours = process.stdout.isTTY && process.stdout.hasColors();
  const documents = path === undefined ? blameLines(built, object) : [];
  // An object that a patch has deleted has no lines, but it has a history.
  printAll(
    documents.length > 0
      ? formatBlamedDocuments(documents, hasColours)
      : formatHistories(blame(built, object, path), hasColours),
  );
}

function targetOf(name: string | undefined, namespace: string | undefined): BlameTarget | undefined {
  if (namespace === undefined) return name;
  const [, kind, objectName] = /^([^/]+)\/(.+)$/s.exec(name ?? '') ?? [];
  if (kind === undefined) throw new KeelsonError('--namespace needs an object, as in blame -n shop deploy/web');
  return { kind, name: objectName!, namespace };
}
