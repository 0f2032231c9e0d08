import type { JsonObject } from '../../../core/json/data.js';
import { stringifyOrderedGoJson } from '../../../core/json/stringify-json.js';
import { KUBECTL_VERSION, KUSTOMIZE_VERSION, VERSION } from '../../../core/version.js';
import { stringify } from '../../../yaml/stringify.js';
import { withClient } from '../../connect.js';
import type { ConnectionFlags } from '../../flags/connection.js';
import { output, type OutputFlags } from '../../flags/output.js';
import { formatColumns } from '../../printers/columns.js';
import { print } from '../../terminal/print.js';
import type { Verb } from '../../verb.js';

export function define(verb: Verb): void {
  verb
    .flags(output('json', 'yaml'))
    .option('--client', 'ask no server')
    .examples('version --client', 'version -o json')
    .handler(runVersion);
}

/** The client version is that of the kubectl which keelson follows, since scripts check it against a minimum. */
async function runVersion(flags: ConnectionFlags & OutputFlags & { client?: boolean }): Promise<void> {
  const [major = '', minor = ''] = KUBECTL_VERSION.split('.');
  const gitVersion = `v${KUBECTL_VERSION}+keelson.${VERSION}`;
  const kustomizeVersion = KUSTOMIZE_VERSION;
  let serverVersion: (JsonObject & { gitVersion: string }) | undefined;
  try {
    if (flags.client !== true) serverVersion = await withClient(flags, (kube) => kube.request({ path: '/version' }));
  } finally {
    // With no server, the client's version is still printed.
    const versions = {
      clientVersion: { major, minor, gitVersion },
      kustomizeVersion,
      ...(serverVersion && { serverVersion }),
    };
    if (flags.output?.name === 'json') print(`${stringifyOrderedGoJson(versions, 2)}\n`);
    else if (flags.output?.name === 'yaml') print(`${stringify(versions)}\n`);
    else {
      print(`Client Version: ${gitVersion}\nKustomize Version: ${kustomizeVersion}\n`);
      if (serverVersion?.gitVersion !== undefined)
        print(formatColumns([[`Server Version: ${serverVersion.gitVersion}`]]));
    }
  }
}
