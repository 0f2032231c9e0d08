import { Option } from 'commander';

import { check } from '../../../check/check.js';
import { withLocation } from '../../../core/source.js';
import { readManifests } from '../../../manifests/read-manifests.js';
import { input, type InputFlags, readInput } from '../../flags/input.js';
import { collectList } from '../../flags/values.js';
import { print } from '../../terminal/print.js';
import type { Verb } from '../../verb.js';

interface CheckFlags extends InputFlags {
  schemas?: string[];
  kubeVersion?: string;
  against?: string;
  output?: 'json';
}

export function define(verb: Verb): void {
  verb.usageExitCode = 2;
  verb
    .flags(input())
    .option('--schemas <path>', 'a file, a folder or a URL with CRDs; may be repeated', collectList)
    .option('--kube-version <version>', 'the version of Kubernetes whose verdict is wanted')
    .option('--against <folder>', 'judge each object as an update of its older self')
    .addOption(new Option('-o, --output <format>', 'print the findings as data').choices(['json']))
    .examples('check -k overlays/prod --schemas crds/')
    .handler(run);
}

async function run(flags: CheckFlags): Promise<void> {
  const findings = await check(await readInput('check', flags), {
    schemas: await readManifests(flags.schemas ?? [], { recursive: true }),
    kubeVersion: flags.kubeVersion,
    against: await readManifests(flags.against ?? []),
  });
  if (flags.output === 'json') print(`${JSON.stringify(findings, null, 2)}\n`);
  else
    for (const { severity, path, message, source } of findings)
      print(`${withLocation(`${severity}: ${path}: ${message}`, source)}\n`);
  process.exitCode = findings.some(({ severity }) => severity === 'error') ? 1 : 0;
}
