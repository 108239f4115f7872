# The webhook must admit every renewal of a lease.
apiVersion: v1
kind: Namespace
metadata:
  name: leases
---
apiVersion: v1
kind: Service
metadata:
  name: policy
  namespace: leases
spec:
  selector: {app: policy}
  ports: [{port: 443, targetPort: 8443}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: policy
  namespace: leases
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
  name: leases
webhooks:
  - name: leases.policy.example
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      caBundle: CA_BUNDLE
      service:
        name: policy
        namespace: leases
    rules:
      - {apiGroups: [coordination.k8s.io], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [leases]}
