apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: mutant-policy}
webhooks:
  - name: policy.a.example
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {service: {namespace: shop, name: policy, path: /validate}}
    rules: [{apiGroups: [a.example], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [gadgets]}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: mutant-defaults}
webhooks:
  - name: defaults.a.example
    admissionReviewVersions: [v1, v1beta1]
    sideEffects: NoneOnDryRun
    clientConfig: {url: 'https://127.0.0.1:9443/mutate'}
    matchConditions: [{name: named, expression: "object.metadata.name != 'a'"}]
    rules: [{apiGroups: [a.example], apiVersions: ['*'], operations: ['*'], resources: ['*', gadgets/status]}]
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.metrics.a.example}
spec:
  group: metrics.a.example
  version: v1
  groupPriorityMinimum: 100
  versionPriority: 10
  service: {namespace: shop, name: metrics}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.a.example}
spec:
  group: a.example
  scope: Namespaced
  names: {kind: Gadget, plural: gadgets, shortNames: [gd]}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}, scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}}
      additionalPrinterColumns: [{name: Size, type: integer, jsonPath: .spec.size}]
      schema:
        openAPIV3Schema:
          type: object
          properties:
            metadata: {type: object}
            spec:
              type: object
              required: [size]
              x-kubernetes-validations: [{rule: self.size < 100, message: too large}]
              properties:
                size: {type: integer, minimum: 0, default: 1}
                name: {type: string, enum: [web, db], maxLength: 10, pattern: '^[a-z]+$'}
                port: {x-kubernetes-int-or-string: true}
                labels: {type: object, additionalProperties: {type: string}}
                parts:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items: {type: object, required: [name], properties: {name: {type: string}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gizmos.a.example}
spec:
  group: a.example
  scope: Cluster
  names: {kind: Gizmo, plural: gizmos}
  conversion:
    strategy: Webhook
    webhook: {conversionReviewVersions: [v1], clientConfig: {service: {namespace: shop, name: convert}}}
  versions:
    - name: v1beta1
      served: true
      storage: false
      deprecated: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
            size: {type: string, anyOf: [{format: date}, {maxLength: 3}]}
