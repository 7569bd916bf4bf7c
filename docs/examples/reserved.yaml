taints:
  - key: special
    reserved_for: [ml]
