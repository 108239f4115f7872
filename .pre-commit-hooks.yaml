- id: planelint
  name: planelint
  description: Lint Kubernetes manifests for faults that break a control plane
  language: rust
  # Only changed files are passed, so references are resolved in the whole repository.
  entry: planelint check --skip-unrelated --context .
  types_or: [yaml, json]
  require_serial: true
