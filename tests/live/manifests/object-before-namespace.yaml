# The Namespace comes last.
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: late
---
apiVersion: v1
kind: Namespace
metadata:
  name: late
