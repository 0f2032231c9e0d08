apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sites.sites.example
spec:
  group: sites.example
  scope: Namespaced
  names:
    kind: Site
    plural: sites
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Ready
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].status
    schema:
      openAPIV3Schema:
        description: One web page, and the servers that serve it.
        type: object
        required: [spec]
        x-kubernetes-validations:
        - rule: self.metadata.name.matches('^[a-z][a-z0-9-]{0,62}$')
          message: the name must do for a Service too
        properties:
          spec:
            type: object
            required: [html]
            properties:
              html:
                description: The page.
                type: string
              replicas:
                description: How many servers to run.
                type: integer
                format: int32
                minimum: 0
                default: 1
          status:
            type: object
            properties:
              conditions:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [type]
                items:
                  type: object
                  required: [type, status, reason, message, lastTransitionTime]
                  properties:
                    type: {type: string}
                    status: {type: string, enum: ['True', 'False', Unknown]}
                    reason: {type: string}
                    message: {type: string}
                    lastTransitionTime: {type: string, format: date-time}
                    observedGeneration: {type: integer, format: int64}
