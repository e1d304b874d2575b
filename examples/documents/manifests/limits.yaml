apiVersion: v1
kind: ConfigMap
metadata: { name: limits, namespace: default }
data: { orders: "100" }
