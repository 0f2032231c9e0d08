apiVersion: uptime.example/v2
kind: Monitor
metadata:
  name: shop
spec:
  urls: [https://shop.example/healthz]
