// The labelled controls of the what-if and the preflight.

import { h } from "./dom.js";
import { input } from "./parts.js";

export const field = (label, attributes) => h("label", { "data-key": attributes.name }, label, input(attributes));
export const choice = (label, attributes) => h("label.choice", { "data-key": attributes.name }, h("input", attributes), label);
