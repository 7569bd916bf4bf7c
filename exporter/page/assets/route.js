// Addresses within the page. They live in the fragment, so that the server has one page under any prefix.

/** Returns the address of a view: to(["nodes"], { search: "gpu" }). */
export function to(path, parameters = {}) {
  const query = String(new URLSearchParams(parameters));
  return `#/${path.map(encodeURIComponent).join("/")}${query && `?${query}`}`;
}

/** Reads the present address as its path's segments and its query. */
export function here() {
  const [path, ...query] = location.hash.replace(/^#\/?/, "").split("?");
  return { path: path.split("/").filter(Boolean).map(decode), query: new URLSearchParams(query.join("?")) };
}

function decode(segment) {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}
