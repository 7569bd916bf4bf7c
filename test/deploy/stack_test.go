package deploy

const stackExample = "deploy/examples/kube-prometheus-stack.yaml"
