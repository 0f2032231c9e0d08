import { listApiVersions } from '../../../operations/discovery.js';
import { withClient } from '../../connect.js';
import type { ConnectionFlags } from '../../flags/connection.js';
import { formatColumns } from '../../printers/columns.js';
import { print } from '../../terminal/print.js';
import type { Verb } from '../../verb.js';

export function define(verb: Verb): void {
  verb.examples('api-versions | grep monitoring').handler(runApiVersions);
}

async function runApiVersions(flags: ConnectionFlags): Promise<void> {
  const apiVersions = await withClient(flags, listApiVersions);
  print(formatColumns(apiVersions.map((apiVersion) => [apiVersion])));
}
