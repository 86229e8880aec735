import { writeFileSync } from "node:fs";
import { test as base, expect } from "@playwright/test";
import { App, launchOptions } from "../../tools/app.ts";
import { serve } from "../../tools/serve.ts";
import { HOSTS, startServices } from "./services.js";

export { expect };
export const PEOPLE = {
  name: "people.csv",
  text: "name,email,qty,status\nAda, ADA@canary.example ,1,paid\nBen,ben@example.com,2,void\nCy,cy@example.com,3,paid\n",
};
export const TIDY = [
  { op: "trim", columns: ["email"] },
  { op: "change_case", columns: ["email"], to: "lower" },
  { op: "remove_rows", where: [{ column: "status", test: "equals", value: "void" }] },
];
export const caseFile = (name) => `tests/cases/${name}`;

export const test = base.extend({
  outside: [
    async ({}, use) => {
      const outside = await startServices();
      await use(outside);
      outside.close();
    },
    { scope: "worker" },
  ],
  launchOptions: [
    ({ outside }, use) => use(launchOptions(HOSTS, outside.port)),
    { scope: "worker" },
  ],
  site: [
    async ({}, use) => {
      const { server, origin } = await serve({
        "/some/path/": process.env.COUNTERSIGN_SITE ?? "dist",
      });
      await use(`${origin}/some/path/`);
      server.close();
    },
    { scope: "worker" },
  ],
  services: [({ outside }, use) => use(outside.reset()), { auto: true }],
  permissions: [["clipboard-read", "clipboard-write"], { option: true }],
  app: async ({ page, site }, use) => {
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    await use(await App.open(page, site));
    expect(errors).toEqual([]);
  },
  onDisk: ({}, use, info) =>
    use((name, bytes) => {
      writeFileSync(info.outputPath(name), bytes);
      return info.outputPath(name);
    }),
});

/** All that the origin has stored, as text. */
export function stored(page) {
  return page.evaluate(async () => {
    const folder = await (await navigator.storage.getDirectory()).getDirectoryHandle("countersign");
    const files = await navigator.locks.request("countersign", () =>
      Array.fromAsync(folder.values(), async (handle) => (await handle.getFile()).text()),
    );
    return JSON.stringify([localStorage, sessionStorage, document.cookie]) + files.join("");
  });
}
