apiVersion: apps/v1
kind: Deployment
metadata:
  name: cache
  namespace: shop
spec:
  replicas: 2
  selector:
    matchLabels: {app: cache}
  template:
    metadata:
      labels: {app: cache}
    spec:
      containers:
      - name: main
        image: registry.example/cache:1
        resources:
          requests: {cpu: 1, memory: 2Gi}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: cache
  namespace: shop
spec:
  resourceSelectors:
  - {apiVersion: apps/v1, kind: Deployment, name: cache}
  placement:
    clusterAffinity:
      clusterNames: [cedar]
    replicaScheduling:
      replicaSchedulingType: Duplicated
