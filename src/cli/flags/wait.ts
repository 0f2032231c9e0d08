// The flags of the commands that wait for objects.
import { InvalidArgumentError, Option } from 'commander';

import type { ReadyWhen } from '../../apply/options.js';

export const showLogs = (): Option =>
  new Option('--show-logs', "with =false, do not read or show a crashed container's log").default(true);

export const readyWhen = (): Option =>
  new Option('--ready-when <KIND=CEL>', 'wait, with this test of `self` for one kind; may be repeated').argParser(
    (text: string, earlier: ReadyWhen[] | undefined): ReadyWhen[] => {
      const [, kind, expression] = /^\s*([\w.-]+)\s*=(?!=)\s*(\S.*)$/s.exec(text) ?? [];
      if (kind === undefined || expression === undefined)
        throw new InvalidArgumentError(`It takes KIND=CEL, such as 'Kiln=self.status.phase == "Hot"'.`);
      return [...(earlier ?? []), { kind, expression }];
    },
  );
