# The APIService looks for its Service in the wrong namespace.
apiVersion: v1
kind: Namespace
metadata:
  name: metrics
---
apiVersion: v1
kind: Service
metadata:
  name: gauges
  namespace: metrics
spec:
  selector: {app: gauges}
  ports: [{port: 443, targetPort: 8443}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gauges
  namespace: metrics
spec:
  selector:
    matchLabels: {app: gauges}
  template:
    metadata:
      labels: {app: gauges}
    spec:
      containers:
        - name: server
          image: registry.example/gauges:1.0
          readinessProbe:
            tcpSocket: {port: 8443}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1.gauges.example
  labels: {scenario: dead-apiservice}
spec:
  group: gauges.example
  version: v1
  groupPriorityMinimum: 100
  versionPriority: 100
  caBundle: CA_BUNDLE
  service:
    name: gauges
    namespace: monitoring
