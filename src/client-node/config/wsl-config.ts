/**
 * On Windows, the kubeconfig of the default WSL distribution: the file in its `KUBECONFIG`, or else its
 * `~/.kube/config`. `folder` is where that file's relative paths start, as a Windows path.
 */
export function readWslConfig(): { text: string; folder: string | undefined } | undefined {
  const named = outputOf('bash', '-c', 'printenv KUBECONFIG');
  const chosen = named && outputOf('cat', named);
  if (chosen) return { text: chosen, folder: undefined };
  const usual = outputOf('cat', '~/.kube/config');
  return usual ? { text: usual, folder: outputOf('wslpath', '-w', '~/.kube') } : undefined;
}

function outputOf(...command: string[]): string | undefined {
  const { status, stdout } = process.getBuiltinModule('node:child_process').spawnSync('wsl.exe', command);
  return status === 0 ? String(stdout).trimEnd() : undefined;
}
