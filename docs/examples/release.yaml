apiVersion: apps/v1
kind: Deployment
metadata: {name: ranker, namespace: ml}
spec:
  replicas: 2
  selector: {matchLabels: {app: ranker}}
  template:
    metadata: {labels: {app: ranker}}
    spec:
      containers:
      - name: ranker
        image: ranker
        resources: {limits: {nvidia.com/gpu: 1}}
      tolerations:
      - {key: special, value: gpu, effect: NoExecute}
