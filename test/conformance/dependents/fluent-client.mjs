// Applies, watches, patches and deletes a ConfigMap with kubernetes-fluent-client.
import { K8s, kind } from 'kubernetes-fluent-client';

const [namespace] = process.argv.slice(2);
const configMaps = () => K8s(kind.ConfigMap).InNamespace(namespace);
const metadata = { name: 'settings', namespace };

await K8s(kind.ConfigMap).Apply({ metadata, data: { colour: 'red' } });
let onEvent;
const nextEvent = () => new Promise((resolve) => (onEvent = resolve));
const watcher = configMaps().Watch(({ metadata: { name }, data }) => name === 'settings' && onEvent(data.colour));
const [first] = await Promise.all([nextEvent(), watcher.start()]);
const patch = [{ op: 'replace', path: '/data/colour', value: 'blue' }];
const [second] = await Promise.all([nextEvent(), K8s(kind.ConfigMap, metadata).Patch(patch)]);
watcher.close();
await configMaps().Delete('settings');
const gone = await configMaps()
  .Get('settings')
  .catch(({ status }) => status);

const refusal = await K8s(kind.Secret)
  .InNamespace(namespace)
  .Get()
  .catch(({ data }) => data.message);
console.log(JSON.stringify({ job: [first, second, gone], refusal }));
process.exit();
