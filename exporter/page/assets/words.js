// The API's names in words, each with its tone.

export const number = (n) => n.toLocaleString("en");
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
export const sentence = (text) => text && text[0].toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");

/** A taint in kubectl's syntax. */
export const spec = (t) => `${t.key}${t.value ? `=${t.value}` : ""}${t.effect ? `:${t.effect}` : ""}`;

export const podName = (pod) => `${pod.namespace}/${pod.name}`;

/** In the order of the metrics: a node counts under the first class that closes it. */
export const classes = {
  condition: "The node is unwell",
  disruption: "The node is being taken away",
  cordon: "The node is cordoned",
  startup: "The node is not ready for work yet",
  dedicated: "The node is reserved",
  custom: "Not a well-known key",
  open: "No taint blocks the node",
};

export const verdicts = {
  blocked: ["Blocked", "bad"],
  partly_blocked: ["Partly blocked", "warn"],
  no_matching_node: ["No matching node"],
  no_room: ["No room"],
  undetermined: ["Undetermined"],
  stays: ["Stays"],
  counting_down: ["Counting down", "bad"],
  stranded: ["Stranded", "bad"],
  terminating: ["Terminating"],
  finished: ["Finished"],
  gated: ["Gated"],
};

export const strandings = {
  tolerates_forever: "Tolerates a dead node for ever",
  no_eviction_taint: "The node has no NoExecute taint",
  stuck_terminating: "No kubelet confirms its deletion",
};

export const risks = {
  tolerates_all: "Tolerates every taint",
  never_leaves_dead_node: "Never leaves a dead node",
  tolerates_cordon: "Tolerates the cordon, so a drain may not move it",
  on_gpu_node_without_gpu: "Is on a GPU node and asks for no GPU",
};

export const obstacles = {
  none: "Nothing that is checked here",
  full: "Full",
  tainted: "Tainted",
  too_small: "Too small",
  not_selected: "Not selected by the pod",
};

export const replacements = {
  fits: ["Has room", "good"],
  evicted_again: ["Is evicted again", "bad"],
  nowhere: ["Has nowhere to go", "bad"],
  unmanaged: ["None: no controller", "bad"],
  per_node: ["None: tied to the node"],
};

export const changes = { added: ["Taint added", "warn"], removed: ["Taint removed"], evicted: ["Pod evicted", "bad"] };
