apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: site-operator
resources:
- definition.yaml
- rbac.yaml
- operator.yaml
images:
- name: site-operator
  newTag: 0.1.0
