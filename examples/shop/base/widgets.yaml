apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.shop.example
spec:
  group: shop.example
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                serial: {type: integer, format: int64}
                port: {x-kubernetes-int-or-string: true}
                finish: {type: string, enum: [matt, gloss], default: matt}
---
apiVersion: shop.example/v1
kind: Widget
metadata:
  name: sprocket
spec:
  serial: 9007199254740993 # 2^53 + 1, which a JavaScript number cannot hold
  port: http
