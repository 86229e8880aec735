import { cpSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { App } from "../tools/app.ts";
import { serve } from "../tools/serve.ts";
import { expect, PEOPLE, test, TIDY } from "./support/fixtures.js";

const reach = (url) =>
  fetch(new Request(url)).then(
    () => "reached",
    () => "blocked",
  );

test("the policy binds the page and every worker", async ({ app, services }) => {
  await expect.poll(() => app.page.workers().length).toBe(3);
  for (const place of [app.page, ...app.page.workers()]) {
    expect(await place.evaluate(reach, "https://elsewhere.test/")).toBe("blocked");
    expect(await place.evaluate(reach, "https://api.anthropic.com/v1/models")).toBe("reached");
  }
  expect(services.requests.filter((request) => request.url.host === "elsewhere.test")).toEqual([]);
});

test("after one visit, the main job works offline and the app can be installed", async ({
  page,
}) => {
  const { server, origin } = await serve({ "/": "dist" });
  const app = await App.open(page, origin);
  await page.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
  const { installabilityErrors } = await (
    await page.context().newCDPSession(page)
  ).send("Page.getInstallabilityErrors");
  expect(installabilityErrors.filter((error) => error.errorId !== "in-incognito")).toEqual([]);
  server.close().closeAllConnections();
  await app.reload();
  await app.import(PEOPLE);
  await app.edit({ op: "filter", js: "row => row.qty > 2" });
  expect(await app.csv()).toBe("name,email,qty,status\nCy,cy@example.com,3,paid\n");
  // No static route matches this address, so the worker itself answers, as it does in other browsers.
  await App.open(page, `${origin}/index.html?from=mail`);
  expect(await app.rows()).toHaveLength(1);
});

test("the site's files come from the cache without the service worker, which may be handing over", async ({
  app,
}) => {
  await app.page.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
  await app.reload();
  const sources = await app.page.evaluate(() => {
    const loads = performance
      .getEntries()
      .filter(
        ({ entryType, name }) =>
          entryType === "navigation" || name.startsWith(globalThis.appFolder),
      );
    return Object.fromEntries(
      loads.map((load) => [load.name.split("/").at(-1) || "index", load.workerFinalSourceType]),
    );
  });
  expect(sources).toMatchObject({
    index: "cache",
    "start.js": "cache",
    "page_bg.wasm": "cache",
    "engine_bg.wasm": "cache",
  });
});

test("an update waits for a review to end, and never mixes versions", async ({ context }, info) => {
  const folder = info.outputPath("site");
  cpSync("dist", folder, { recursive: true });
  const { server, origin } = await serve({ "/": folder });
  const app = await App.open(await context.newPage(), origin);
  await app.page.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
  await app.reload();
  await app.import(PEOPLE);
  await app.preview(...TIDY);
  const old = readdirSync(folder).find((name) => name.startsWith("app-"));
  renameSync(join(folder, old), join(folder, "app-next"));
  for (const name of ["index.html", "offline.js"])
    writeFileSync(
      join(folder, name),
      readFileSync(join(folder, name), "utf8").replaceAll(old, "app-next"),
    );
  const isWaiting = () =>
    navigator.serviceWorker.ready
      .then((registration) => registration.update())
      .then((registration) => !!registration.waiting);
  await expect.poll(() => app.page.evaluate(isWaiting)).toBe(true);
  await app.press("Approve changes");
  expect(await app.csv()).not.toContain("Ben");
  await app.page.close();
  const version = async () => {
    const next = await App.open(await context.newPage(), origin);
    const [used, shown] = [await next.page.evaluate(() => globalThis.appFolder), await next.rows()];
    await next.page.close();
    return [used.split("/").at(-2), shown.length];
  };
  await expect.poll(version).toEqual(["app-next", 2]);
  server.close().closeAllConnections();
});
