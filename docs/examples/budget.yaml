apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: payments, namespace: shop}
spec:
  maxUnavailable: 1
  selector: {matchLabels: {app: payments}}
