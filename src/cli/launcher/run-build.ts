// Runs a build and prints it. This file is also a bundle of its own, which has neither the flag parser nor the client.
import { buildYamlOn, type BuildYamlOptions } from '../../kustomize/build.js';
import { writeBuild } from '../../manifests/write-build.js';
import { withBuildHost } from '../build-host.js';
import { printAll, printWarning } from '../terminal/print.js';

/** Builds a kustomization, and writes the result to the file or folder `output`, or else to standard output. */
export async function runBuild(folder: string, options: BuildYamlOptions = {}, output?: string): Promise<void> {
  const built = await withBuildHost((host, signal) => buildYamlOn(host, folder, { ...options, signal }));
  for (const { message } of built.warnings) printWarning(message);
  if (output) writeBuild(built, output);
  else printAll(built.documents.flatMap(({ text }, index) => (index === 0 ? [text] : ['---\n', text])));
}
