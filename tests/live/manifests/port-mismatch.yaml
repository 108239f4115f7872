# The webhook names no port, which means 443, and its Service has only 8443.
apiVersion: v1
kind: Namespace
metadata:
  name: ports
---
apiVersion: v1
kind: Service
metadata:
  name: policy
  namespace: ports
spec:
  selector: {app: policy}
  ports: [{port: 8443, targetPort: 8443}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: policy
  namespace: ports
spec:
  selector:
    matchLabels: {app: policy}
  template:
    metadata:
      labels: {app: policy}
    spec:
      containers:
        - name: server
          image: registry.example/policy:1.0
          readinessProbe:
            tcpSocket: {port: 8443}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: ports
webhooks:
  - name: ports.policy.example
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      caBundle: CA_BUNDLE
      service:
        name: policy
        namespace: ports
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [secrets]}
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: ports}
