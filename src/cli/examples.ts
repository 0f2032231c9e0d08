import type { Command } from 'commander';

/** What `--help` ends with, by verb. */
export const EXAMPLES: Readonly<Record<string, readonly string[]>> = {
  build: ['build overlays/prod', 'build overlays/prod -o rendered/'],
  kustomize: ['kustomize build overlays/prod', 'kustomize edit set image shop=shop:2'],
  apply: ['apply -f k8s/', 'apply -k overlays/prod -n shop --prune --applyset shop --wait-ready'],
  diff: ['diff -k overlays/prod', 'diff -f k8s/ --server-side'],
  delete: ['delete -f k8s/ --ignore-not-found', 'delete pods -l app=web', 'delete --applyset shop -n shop'],
  edit: ['edit deploy/web', 'edit secret db --decode'],
  types: ['types -k config/crd -o src/kinds', 'types --from-cluster --group cert-manager.io -o src/kinds'],
  create: ['create -f job.yaml', 'create namespace shop --dry-run=client -o yaml | keelson apply -f -'],
  'create namespace': ['create namespace shop'],
  'create configmap': ['create configmap settings --from-file=conf/ --from-literal=mode=fast'],
  'create secret': ['create secret generic db --from-env-file=.env'],
  'create secret generic': [
    'create secret generic db --from-env-file=.env --dry-run=client -o yaml | keelson apply -f -',
  ],
  'create secret tls': ['create secret tls site --cert=tls.crt --key=tls.key'],
  'create secret docker-registry': ['create secret docker-registry pull --from-file=config.json'],
  replace: ['replace -f settings.yaml', 'replace --force -f job.yaml'],
  patch: [`patch deploy web -p '{"spec":{"paused":true}}'`, 'patch widget w --type=merge --patch-file=patch.yaml'],
  label: ['label ns shop tier=prod --overwrite', 'label pods -l app=web canary-'],
  annotate: ['annotate deploy web owner=shop-team --overwrite'],
  scale: ['scale deploy/web --replicas=3', 'scale sts --all --replicas=0 --timeout=2m'],
  set: ['set image deploy/web app=shop:2'],
  'set image': ['set image deploy/web app=shop:2', 'set image -f web.yaml app=shop:2 --local -o yaml'],
  rollout: ['rollout restart deploy/web', 'rollout status deploy/web'],
  'rollout status': ['rollout status deploy/web --timeout=5m'],
  'rollout restart': ['rollout restart deploy -l app=web'],
  get: ['get pods -o wide', `get pods -l app=web -o jsonpath='{.items[*].metadata.name}'`, 'get deploy,svc -A'],
  wait: ['wait --for=condition=Ready pods -l app=web --timeout=2m', 'wait --for=delete ns/pr-7'],
  'api-resources': ['api-resources --verbs=list --namespaced -o name'],
  'api-versions': ['api-versions | grep monitoring'],
  version: ['version --client', 'version -o json'],
  auth: ['auth can-i create deployments', 'auth whoami'],
  'auth can-i': ['auth can-i get secret/db --as=ci', 'auth can-i --list -n shop'],
  'auth whoami': ['auth whoami -o yaml'],
  logs: ['logs web-0 -c app --tail=100', 'logs -f deploy/web --all-pods'],
  exec: ['exec web-0 -- ls /data', 'exec -it deploy/web -- sh'],
  attach: ['attach -it web-0 -c app'],
  cp: ['cp schema.sql db-0:/tmp', 'cp shop/db-0:/backups ./backups'],
  'port-forward': ['port-forward svc/web 8080:80', 'port-forward db-0 :5432'],
  config: ['config get-contexts', 'config use-context prod'],
  'config current-context': ['config current-context'],
  'config get-contexts': ['config get-contexts -o name'],
  'config view': ['config view --minify', 'config view --minify --flatten > portable.yaml'],
  'config use-context': ['config use-context prod'],
  'config set-context': ['config set-context --current --namespace=shop'],
  completion: ['completion bash >> ~/.bashrc', 'completion fish > ~/.config/fish/completions/keelson.fish'],
};

export function addExamples(command: Command, path: string[] = []): void {
  const lines = EXAMPLES[path.join(' ')]?.map((line) => `  keelson ${line}`);
  if (lines !== undefined) command.addHelpText('after', `\nExamples:\n${lines.join('\n')}`);
  for (const inner of command.commands) addExamples(inner, [...path, inner.name()]);
}
