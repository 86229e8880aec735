// The build appends this to each worker's bindings.
// reqwest cannot set these, and neither a key nor a request's body may follow a redirect.
const plainFetch = self.fetch;
// GitHub, which is sent neither, redirects from a repository's old name.
const isToGitHub = ({ url }) =>
  ["api.github.com", "raw.githubusercontent.com"].includes(new URL(url).hostname);
self.fetch = (request) =>
  plainFetch(request, {
    redirect: isToGitHub(request) ? "follow" : "error",
    credentials: "omit",
    cache: "no-store",
    referrerPolicy: "no-referrer",
  });
// A trap inside a promise must reach the parent like any other.
self.addEventListener(
  "unhandledrejection",
  ({ reason }) => reason instanceof WebAssembly.RuntimeError && reportError(reason),
);
self.addEventListener(
  "message",
  (event) => {
    event.stopImmediatePropagation();
    wasm_bindgen.initSync({ module: event.data });
  },
  { once: true },
);
