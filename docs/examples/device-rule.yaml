apiVersion: resource.k8s.io/v1alpha3
kind: DeviceTaintRule
metadata: {name: firmware-update}
spec:
  deviceSelector: {driver: gpu.example.com, pool: accelerated-1}
  taint: {key: example.com/firmware, effect: NoExecute}
