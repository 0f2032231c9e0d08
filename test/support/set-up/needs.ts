import { join } from 'node:path';

import { build } from 'esbuild';

import { root } from '../../../scripts/project.mjs';

export interface Needs {
  /** The file injects `kubeconfig` or `userCertificate`, itself or through a helper such as `freshClient`. */
  sharedServer: boolean;
  /** The file starts or installs a control plane for itself. */
  ownServer: boolean;
  /** The file imports `keelson`, finds the package through scripts/project.mjs, or starts a Node program. */
  dist: boolean;
}

/**
 * What a test file needs before it can run. The file is bundled with its helpers, and tree shaking drops those that it
 * does not use, so importing `failureOf` from the module that has `freshClient` does not start a server.
 */
export async function needsOf(file: string): Promise<Needs> {
  const { outputFiles, metafile } = await build({
    entryPoints: [file],
    absWorkingDir: root,
    bundle: true,
    format: 'esm',
    platform: 'node',
    packages: 'external',
    external: [join(root, 'src/*')],
    metafile: true,
    write: false,
    logLevel: 'silent',
  });
  const code = outputFiles[0].text;
  const imports = Object.values(metafile.outputs).flatMap((output) => output.imports);
  // esbuild numbers a name that several modules import, as in `inject2`.
  return {
    sharedServer: /\binject\d*\("(?:kubeconfig|userCertificate)"\)/.test(code),
    ownServer: /\b(?:start|install)ControlPlane\d*\(/.test(code),
    dist:
      'scripts/project.mjs' in metafile.inputs ||
      imports.some(({ path }) => path.split('/')[0] === 'keelson') ||
      /\bprocess\.execPath\b|\bfork\d*\(/.test(code),
  };
}
