import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { endpoints, faults } from "./policy.ts";

const reachable = endpoints("");
const page = readFileSync(new URL("../index.html", import.meta.url), "utf8").replace(
  "ENDPOINTS",
  reachable.join(" "),
);

test("the page's policy passes", () => assert.deepEqual(faults(page, reachable), []));

for (const [from, to, fault] of [
  ["'wasm-unsafe-eval'", "'unsafe-eval'", "script-src allows 'unsafe-eval'."],
  ["script-src 'self'", "script-src 'self' 'unsafe-inline'", "script-src allows 'unsafe-inline'."],
  ["connect-src 'self'", "connect-src https:", "connect-src allows https:."],
  ["default-src 'none'; ", "", "default-src is missing."],
  ["base-uri", "frame-src *; base-uri", "frame-src allows *."],
  ["</head>", "<script>1</script></head>", "There is an inline script."],
  [
    "APP/start.js",
    "https://example.com/a.js",
    "Something loads from outside the site's own folder.",
  ],
]) {
  test(`the build fails: ${fault}`, () =>
    assert.deepEqual(faults(page.replace(from, to), reachable), [fault]));
}

test("a deployer's endpoint joins the list, if it is one plain https address", () => {
  assert.equal(endpoints("https://models.example.com/v1").at(-1), "https://models.example.com/v1/");
  for (const base of [
    "http://models.example.com",
    "https://*.example.com",
    "https://example.com/a;script-src",
  ]) {
    assert.throws(() => endpoints(base), /cannot be an endpoint/);
  }
});
