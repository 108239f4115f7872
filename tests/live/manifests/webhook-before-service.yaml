# The webhook must admit a Secret that comes before its Service.
apiVersion: v1
kind: Namespace
metadata:
  name: early
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: early
webhooks:
  - name: early.policy.example
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      caBundle: CA_BUNDLE
      service:
        name: policy
        namespace: early
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [secrets]}
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: early}
---
apiVersion: v1
kind: Secret
metadata:
  name: settings
  namespace: early
---
apiVersion: v1
kind: Service
metadata:
  name: policy
  namespace: early
spec:
  selector: {app: policy}
  ports: [{port: 443, targetPort: 8443}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: policy
  namespace: early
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
