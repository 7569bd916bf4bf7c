// A bar that is divided by taint class.

import { h } from "./dom.js";
import { className } from "./parts.js";
import { namesIn } from "./terms.js";

/** amounts is by class, and adds up to total. */
export function classBar(amounts, total) {
  const share = (name) => (100 * (amounts[name] ?? 0)) / total;
  const present = [...new Set([...namesIn("classes"), ...Object.keys(amounts)])].filter(share);
  let x = 0;
  const rects = present.map((name) => {
    const rect = h("rect", { "data-class": name, x: `${x}%`, width: `${share(name)}%`, height: "100%" });
    x += share(name);
    return rect;
  });
  return h("svg.bar", { role: "img", "aria-label": present.map((name) => `${name} ${Math.round(share(name))}%`).join(", ") }, rects);
}

/** The colours of the bars. A taint on a device closes no node, so that class is in none. */
export const classLegend = () => h("p.legend", null, namesIn("classes").filter((name) => name !== "device").map(className));
