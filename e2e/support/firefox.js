// Runs the site in a stock Firefox, driven from inside the page.
// Under remote control Firefox watches every worker, and then can deadlock when one worker starts another.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { serve } from "../../tools/serve.ts";

const places = process.env.PATH.split(delimiter).flatMap((folder) =>
  ["firefox-esr", "firefox"].map((name) => join(folder, name)),
);
export const FIREFOX = process.env.FIREFOX ?? places.find((path) => existsSync(path));

const PREFERENCES = {
  // Everything but this machine goes to a proxy that is not there.
  "network.proxy.type": 1,
  "network.proxy.http": "127.0.0.1",
  "network.proxy.http_port": 9,
  "network.proxy.ssl": "127.0.0.1",
  "network.proxy.ssl_port": 9,
  // A scripted click does not count as leave to copy.
  "dom.events.testing.asyncClipboard": true,
  "browser.download.folderList": 2,
};

/**
 * Runs each visit in the page, in a new profile, with a reload between them, and returns what each returned.
 * A visit is given the helpers of `visitor.js` and `data`. Files are attached from `folder`, and downloaded to `downloads` in it.
 */
export async function inFirefox(folder, data, ...visits) {
  const [site, downloads, profile] = ["site", "downloads", `profile-${Date.now()}`].map((name) =>
    join(folder, name),
  );
  cpSync(process.env.COUNTERSIGN_SITE ?? "dist", site, { recursive: true });
  cpSync("e2e/support/visitor.js", join(site, "visitor.js"));
  appendFileSync(join(site, "visitor.js"), `run([${visits.join(",")}], ${JSON.stringify(data)});`);
  appendFileSync(join(site, "index.html"), '<script type="module" src="visitor.js"></script>');
  for (const path of [downloads, profile]) mkdirSync(path, { recursive: true });
  const preferences = Object.entries({ ...PREFERENCES, "browser.download.dir": downloads });
  writeFileSync(
    join(profile, "user.js"),
    preferences.map((pair) => `user_pref(${JSON.stringify(pair).slice(1, -1)});\n`).join(""),
  );

  const { server, origin } = await serve({ "/some/path/": site, "/files/": folder });
  const report = new Promise((found) =>
    server.on(
      "request",
      ({ url }) =>
        url.startsWith("/report?") && found(JSON.parse(decodeURIComponent(url.slice(8)))),
    ),
  );
  const browser = spawn(
    FIREFOX,
    ["--headless", "--no-remote", "--profile", profile, `${origin}/some/path/`],
    { stdio: "ignore" },
  );
  const exit = once(browser, "exit");
  try {
    const { results, error } = await Promise.race([
      report,
      exit.then(() => ({ error: "Firefox closed early." })),
    ]);
    if (error) throw new Error(error);
    return results;
  } finally {
    browser.kill();
    await exit;
    server.close();
  }
}
