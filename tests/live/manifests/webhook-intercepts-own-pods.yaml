# The webhook leaves out the system's namespaces, but not its own.
apiVersion: v1
kind: Namespace
metadata:
  name: deadlock
---
apiVersion: v1
kind: Service
metadata:
  name: policy
  namespace: deadlock
spec:
  selector: {app: policy}
  ports: [{port: 443, targetPort: 8443}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: deadlock
webhooks:
  - name: deadlock.policy.example
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      caBundle: CA_BUNDLE
      service:
        name: policy
        namespace: deadlock
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, kube-node-lease]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: policy
  namespace: deadlock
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
