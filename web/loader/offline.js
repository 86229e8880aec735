// The service worker. The build puts VERSION, FILES and LATE_FILES before this. It handles only those files.
// A new version waits until every tab of the old one has closed, so it never interrupts work.
const prefix = `countersign ${self.registration.scope} `;
const own = new Set(FILES.map((file) => new URL(file, self.registration.scope).href));
// These are kept once they have been needed.
const late = new Set(LATE_FILES.map((file) => new URL(file, self.registration.scope).href));

async function fetchAndKeep(url) {
  const cache = await caches.open(prefix + VERSION);
  if (!(await cache.match(url))) await cache.add(url);
  return cache.match(url);
}

self.addEventListener("install", (event) => {
  // While Chromium stops this worker to hand over to the next, a new tab's requests can hang, or pass it by and ask
  // the site for files that are gone. A static route reads the cache with no worker running.
  const route = (baseURL) => ({
    condition: { urlPattern: { baseURL, search: "" }, requestMethod: "GET" },
    source: { cacheName: prefix + VERSION },
  });
  event.addRoutes?.([...own].map(route));
  const requests = [...own].map(
    (url) => new Request(url, { cache: url.includes(VERSION) ? "default" : "reload" }),
  );
  const install = async () => {
    const cache = await caches.open(prefix + VERSION);
    await cache.addAll(requests);
    // During a deployment, the page may be of another version than this list.
    const page = await cache.match(self.registration.scope);
    if (!(await page.text()).includes(VERSION)) throw new Error("The page is of another version.");
  };
  event.waitUntil(install());
});

self.addEventListener("activate", (event) => {
  const isOld = (name) => name.startsWith(prefix) && name !== prefix + VERSION;
  event.waitUntil(
    caches
      .keys()
      .then((names) => Promise.all(names.filter(isOld).map((name) => caches.delete(name)))),
  );
});

self.addEventListener("fetch", (event) => {
  const url = event.request.url.replace(/(index\.html)?([?#].*)?$/, "");
  if (event.request.method === "GET" && late.has(url)) {
    event.respondWith(fetchAndKeep(url).catch(() => fetch(event.request)));
  } else if (event.request.method === "GET" && own.has(url)) {
    event.respondWith(
      caches
        .match(url, { cacheName: prefix + VERSION })
        .then((cached) => cached ?? fetch(event.request)),
    );
  }
});
