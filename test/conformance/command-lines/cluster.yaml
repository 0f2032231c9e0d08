# Shared by all command lines. Two groups have a Gadget, and a third a kind whose name is another's short name.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: gadgets.shop.example }
spec:
  group: shop.example
  scope: Namespaced
  names: { kind: Gadget, plural: gadgets, shortNames: [gd, wh], categories: [managed] }
  versions:
    - name: v1
      served: true
      storage: true
      schema: &open { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
      subresources:
        status: {}
        scale: { specReplicasPath: .spec.size, statusReplicasPath: .status.size }
      additionalPrinterColumns:
        - { name: Size, type: integer, jsonPath: .spec.size }
        - { name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status' }
        - { name: Unit price, type: number, jsonPath: .spec.price }
        - { name: Note, type: string, jsonPath: .spec.note, priority: 1 }
        - { name: Sold, type: boolean, jsonPath: .spec.sold }
    - { name: v1beta1, served: true, storage: false, schema: *open }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: gadgets.shop.example.org }
spec:
  group: shop.example.org
  scope: Namespaced
  names: { kind: Gadget, plural: gadgets, shortNames: [gd], categories: [managed] }
  versions:
    - name: v2
      served: true
      storage: true
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: whs.stock.example }
spec:
  group: stock.example
  scope: Cluster
  names: { kind: Warehouse, plural: whs, singular: wh }
  versions:
    - name: v1
      served: true
      storage: true
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
---
{ apiVersion: stock.example/v1, kind: Warehouse, metadata: { name: north } }
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: { name: standard, annotations: { storageclass.kubernetes.io/is-default-class: 'true' } }
provisioner: disks.example
---
apiVersion: v1
kind: Node
metadata: { name: worker, labels: { zone: a } }
status:
  conditions: [{ type: Ready, status: 'True' }]
  addresses: [{ type: InternalIP, address: 192.0.2.7 }, { type: Hostname, address: worker }]
  nodeInfo: { architecture: arm64, osImage: Some Linux }
