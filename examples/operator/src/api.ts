import { defineResource } from 'keelson/crd';
import { z } from 'zod';

const names = { group: 'uptime.example', kind: 'Monitor', shortNames: ['mon'], conditions: true } as const;
const url = z
  .string()
  .max(2000)
  .regex(/^https?:\/\/\S+$/);
const common = {
  everySeconds: z.int().min(1).default(60),
  timeoutSeconds: z.int().min(1).default(5),
  tokenSecret: z.string().optional().describe('A Secret whose key "token" is sent as a bearer token.'),
};
const rules = [{ rule: 'self.timeoutSeconds < self.everySeconds', message: 'a probe must end before the next starts' }];
const status = z.object({ targets: z.int().optional() });

export const MonitorV1 = defineResource({
  ...names,
  version: 'v1',
  spec: z.object({ url, ...common }).meta({ rules }),
  status,
});

export const Monitor = defineResource({
  ...names,
  version: 'v2',
  spec: z.object({ urls: z.array(url).min(1).max(20), ...common }).meta({ rules }),
  status,
  columns: { Targets: '.status.targets' },
});
