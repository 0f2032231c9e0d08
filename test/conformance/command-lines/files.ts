import { selfSigned } from '../../support/certificates.js';

const settings = `apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {mode: written}
`;
const deployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: "shop:3"}]}}
`;
const job = `apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec:
  template: {spec: {restartPolicy: Never, containers: [{name: app, image: "jobs:1"}]}}
`;
const firstConfig = `# A comment.
current-context: prod
preferences: {colors: true}
clusters:
- name: prod
  cluster: {server: "https://prod.example", certificate-authority-data: YQ==, unknown: 1, insecure-skip-tls-verify: false}
- name: dev
  cluster:
    server: https://dev.example
    certificate-authority: tls.crt
    extensions: [{name: tool, extension: {z: 1, a: 2}}]
users:
- {name: bot, user: {token: t0ken, as-groups: [a], client-certificate: tls.crt, client-key-data: YQ==}}
- name: cloud
  user:
    exec: {command: login, args: [token, --region, north], env: [{name: PROFILE, value: ci}], apiVersion: client.authentication.k8s.io/v1beta1}
contexts:
- {name: prod, context: {cluster: prod, user: cloud, namespace: shop}}
- {name: dev, context: {cluster: dev, user: bot}}
`;
const secondConfig = `current-context: edge
users: [{name: bot, user: {token: other}}, {name: basic, user: {username: u, password: p}}]
contexts: [{name: edge, context: {cluster: prod}}, {name: dev, context: {cluster: hidden}}]
`;

/** What the command lines find in their folder. */
export async function scriptFiles() {
  const [site, other] = await Promise.all([selfSigned('site'), selfSigned('other')]);
  return {
    'settings.yaml': settings,
    'deployment.yaml': deployment,
    'job.yaml': job,
    'app.yaml': `${deployment}---\n${settings}---\n{apiVersion: shop.example/v1, kind: Gadget, metadata: {name: small}, spec: {size: 1}}\n`,
    'generated.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {generateName: run-, labels: {generated: "yes"}}\n',
    'misspelt.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: misspelt}\ndate: {}\n',
    'more/a.json': '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a", "labels": {"app": "more"}}}',
    'more/inner/b.yaml': 'apiVersion: shop.example/v1\nkind: Gadget\nmetadata: {name: b}\nspec: {spare: null}\n',
    'overlay/kustomization.yaml': 'resources: [settings.yaml]\ncommonAnnotations: {built: "yes"}\n',
    'overlay/settings.yaml': settings,
    'patch.yaml': 'metadata:\n  annotations:\n    patched: "yes"\n',
    'template.txt': '{range .items[*]}{.metadata.name}\n{end}',
    'columns.txt': 'NAME   PHASE\nmetadata.name   .status.phase\n',
    'conf/a.conf': 'a = "é"\r\n',
    'conf/10': '\ufeffmarked',
    'conf/picture.bin': Buffer.from([0xff, 0, 1]),
    'conf/inner/passed-over': '',
    '.env': '\ufeff# A comment.\r\nA="quoted" \r\n\r\n  B=x=y\nEMPTY=\nFROM_OUTSIDE',
    'config.json': '{"auths":{}}',
    'tls.crt': site.cert,
    'tls.key': site.key,
    'other.key': other.key,
    'one.config': firstConfig,
    'two.config': secondConfig,
  };
}
