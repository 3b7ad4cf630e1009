apiVersion: apps/v1
kind: Deployment
metadata:
  name: w01
  namespace: shop
  labels: {strategy: dynamic}
spec:
  replicas: 4
  selector:
    matchLabels: {app: w01}
  template:
    metadata:
      labels: {app: w01}
    spec:
      containers:
      - name: main
        image: registry.example/w01:1
        resources:
          requests: {cpu: 200m, memory: 1Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: w02
  namespace: shop
  labels: {strategy: aggregated}
spec:
  replicas: 4
  selector:
    matchLabels: {app: w02}
  template:
    metadata:
      labels: {app: w02}
    spec:
      containers:
      - name: main
        image: registry.example/w02:1
        resources:
          requests: {cpu: 200m, memory: 1Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: w03
  namespace: shop
  labels: {strategy: dynamic}
spec:
  replicas: 4
  selector:
    matchLabels: {app: w03}
  template:
    metadata:
      labels: {app: w03}
    spec:
      containers:
      - name: main
        image: registry.example/w03:1
        resources:
          requests: {cpu: 200m, memory: 1Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: w04
  namespace: shop
  labels: {strategy: aggregated}
spec:
  replicas: 4
  selector:
    matchLabels: {app: w04}
  template:
    metadata:
      labels: {app: w04}
    spec:
      containers:
      - name: main
        image: registry.example/w04:1
        resources:
          requests: {cpu: 200m, memory: 1Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: w05
  namespace: shop
  labels: {strategy: dynamic}
spec:
  replicas: 4
  selector:
    matchLabels: {app: w05}
  template:
    metadata:
      labels: {app: w05}
    spec:
      containers:
      - name: main
        image: registry.example/w05:1
        resources:
          requests: {cpu: 200m, memory: 1Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: w06
  namespace: shop
  labels: {strategy: aggregated}
spec:
  replicas: 4
  selector:
    matchLabels: {app: w06}
  template:
    metadata:
      labels: {app: w06}
    spec:
      containers:
      - name: main
        image: registry.example/w06:1
        resources:
          requests: {cpu: 200m, memory: 1Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: w07
  namespace: shop
  labels: {strategy: dynamic}
spec:
  replicas: 4
  selector:
    matchLabels: {app: w07}
  template:
    metadata:
      labels: {app: w07}
    spec:
      containers:
      - name: main
        image: registry.example/w07:1
        resources:
          requests: {cpu: 200m, memory: 1Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: w08
  namespace: shop
  labels: {strategy: aggregated}
spec:
  replicas: 4
  selector:
    matchLabels: {app: w08}
  template:
    metadata:
      labels: {app: w08}
    spec:
      containers:
      - name: main
        image: registry.example/w08:1
        resources:
          requests: {cpu: 200m, memory: 1Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: w09
  namespace: shop
  labels: {strategy: dynamic}
spec:
  replicas: 4
  selector:
    matchLabels: {app: w09}
  template:
    metadata:
      labels: {app: w09}
    spec:
      containers:
      - name: main
        image: registry.example/w09:1
        resources:
          requests: {cpu: 200m, memory: 1Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: w10
  namespace: shop
  labels: {strategy: aggregated}
spec:
  replicas: 4
  selector:
    matchLabels: {app: w10}
  template:
    metadata:
      labels: {app: w10}
    spec:
      containers:
      - name: main
        image: registry.example/w10:1
        resources:
          requests: {cpu: 200m, memory: 1Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: w11
  namespace: shop
  labels: {strategy: dynamic}
spec:
  replicas: 4
  selector:
    matchLabels: {app: w11}
  template:
    metadata:
      labels: {app: w11}
    spec:
      containers:
      - name: main
        image: registry.example/w11:1
        resources:
          requests: {cpu: 200m, memory: 1Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: w12
  namespace: shop
  labels: {strategy: aggregated}
spec:
  replicas: 4
  selector:
    matchLabels: {app: w12}
  template:
    metadata:
      labels: {app: w12}
    spec:
      containers:
      - name: main
        image: registry.example/w12:1
        resources:
          requests: {cpu: 200m, memory: 1Mi}
