// An operator on @dot-i/k8s-operator, which registers its CRD, and gives an object a finalizer and a status.
const { default: Operator } = require('@dot-i/k8s-operator');

const [namespace] = process.argv.slice(2);
const quiet = () => {};

class SiteOperator extends Operator {
  async init() {
    const { group, versions, plural } = await this.registerCustomResourceDefinition('sites.yaml');
    await this.watchResource(group, versions[0].name, plural, (event) => this.reconcile(event), namespace);
  }

  async reconcile(event) {
    if (await this.handleResourceFinalizer(event, 'web.example/clean-up', quiet)) return;
    const { status, metadata } = event.object;
    if (status === undefined) {
      await this.setResourceStatus(event.meta, { phase: 'Served' });
      return;
    }
    const refusal = await this.k8sApi.listNamespacedSecret(namespace).catch(({ body }) => body.message);
    console.log(JSON.stringify({ job: [metadata.finalizers, status], refusal }));
    process.exit();
  }
}

function error(message) {
  console.error(message);
  process.exit(1);
}

void new SiteOperator({ debug: quiet, info: quiet, warn: quiet, error }).start();
