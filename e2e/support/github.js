// GitHub's public API and raw files, for one repository whose branch has a slash in its name.
export const COMMIT = "0123456789abcdef0123456789abcdef01234567";
const FILES = {
  "data/stock list.csv": "item,qty\nbolt,4\n",
  "data/notes.md": "# Notes\n",
  "data/large.csv": "version https://git-lfs.github.com/spec/v1\noid sha256:0\n",
  "data/.aws/config.json": "{}",
  "data/logo.png": "",
  "other.csv": "a\n1\n",
};

export function github({ url, headers }, reply, state) {
  const path = decodeURIComponent(url.pathname);
  if (url.host === "raw.githubusercontent.com") {
    const file = FILES[path.replace(new RegExp(`^/acme/(books|ledgers)/${COMMIT}/`), "")];
    return reply.writeHead(file === undefined ? 404 : 200).end(file);
  }
  // It used to be called acme/ledgers.
  if (path.startsWith("/repos/acme/ledgers/")) {
    const location = url.href.replace("/repos/acme/ledgers/", "/repositories/42/");
    return reply.json(301, { message: "Moved Permanently", url: location }, { location });
  }
  const [, resource, name] =
    /^\/(?:repos\/acme\/books|repositories\/42)\/(commits|git\/trees)\/(.+)$/.exec(path) ?? [];
  if (resource === "git/trees" && name === COMMIT) {
    const files = Object.entries(FILES).map(([own, text]) => ({
      path: own,
      mode: "100644",
      type: "blob",
      size: text.length,
    }));
    return reply.json(200, {
      tree: [{ path: "data", mode: "040000", type: "tree" }, ...files],
      truncated: state.truncated ?? false,
    });
  }
  if (resource !== "commits") return reply.json(404, { message: "Not Found" });
  if (!["HEAD", "year/2026"].includes(name))
    return reply.json(422, { message: `No commit found for SHA: ${name}` });
  return headers.accept === "application/vnd.github.sha"
    ? reply.end(COMMIT)
    : reply.json(200, { sha: COMMIT });
}
