// Trunk's post-build hook. The page and its workers go into one folder named by their hash, so that versions never mix.
import { createHash } from "node:crypto";
import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { endpoints, faults } from "./policy.ts";

const site = process.env.TRUNK_STAGING_DIR ?? "dist";
const text = (path: string): string => readFileSync(path, "utf8");
const staging = join(site, "app");

mkdirSync(staging);
for (const name of ["page", "engine", "files", "script", "recalc"]) {
  renameSync(join(site, `${name}_bg.wasm`), join(staging, `${name}_bg.wasm`));
  renameSync(join(site, `${name}.js`), join(staging, `${name}.js`));
  if (name !== "page")
    writeFileSync(join(staging, `${name}.js`), `\n${text("web/loader/worker.js")}`, { flag: "a" });
}
cpSync("web/loader/start.js", join(staging, "start.js"));
writeFileSync(
  join(staging, "style.css"),
  readdirSync("web/style")
    .toSorted()
    .map((name) => text(join("web/style", name)))
    .join("\n"),
);
cpSync("web/static", site, { recursive: true });

const reachable = endpoints();
const source = text(join(site, "index.html")).replace("ENDPOINTS", reachable.join(" "));
const files = readdirSync(staging).toSorted();
const hash = createHash("sha256").update(source);
for (const path of [
  ...files.map((name) => join(staging, name)),
  ...readdirSync("web/static").map((name) => join(site, name)),
]) {
  hash.update(readFileSync(path));
}
const folder = `app-${hash.digest("hex").slice(0, 12)}`;
renameSync(staging, join(site, folder));

const page = source.replaceAll("APP/", `${folder}/`);
const found = faults(page, reachable);
if (found.length > 0)
  throw new Error(`The page's Content Security Policy is too loose. ${found.join(" ")}`);
writeFileSync(join(site, "index.html"), page);

// The formula engine is large, and many users never need it.
const isLate = (path: string): boolean => path.startsWith(`${folder}/recalc`);
const all = ["./", ...readdirSync("web/static"), ...files.map((name) => `${folder}/${name}`)];
const constants = {
  VERSION: folder,
  FILES: all.filter((path) => !isLate(path)),
  LATE_FILES: all.filter(isLate),
};
const lines = Object.entries(constants).map(
  ([name, value]) => `const ${name} = ${JSON.stringify(value)};\n`,
);
writeFileSync(join(site, "offline.js"), lines.join("") + text("web/loader/offline.js"));
