// Numbers and names as text.

export const number = (n) => n.toLocaleString("en");
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
export const sentence = (text) => text && text[0].toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");

/** For a name that has no term. */
export const inWords = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

/** A taint in kubectl's syntax. */
export const spec = (t) => `${t.key}${t.value ? `=${t.value}` : ""}${t.effect ? `:${t.effect}` : ""}`;

export const podName = (pod) => `${pod.namespace}/${pod.name}`;
export const workloadKey = (w) => `${w.namespace}/${w.workload} ${w.workloadType}`;
