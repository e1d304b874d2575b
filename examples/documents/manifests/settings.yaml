apiVersion: v1
kind: ConfigMap
metadata: { name: settings, namespace: default }
data: { greeting: "Hello, ${name}" }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: settings, namespace: default }
