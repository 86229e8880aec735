// A static server on loopback, with no headers that GitHub Pages would not send.
import { createReadStream, statSync } from "node:fs";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join, normalize } from "node:path";

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".css": "text/css",
  ".wasm": "application/wasm",
  ".svg": "image/svg+xml",
  ".webmanifest": "application/manifest+json",
};

/** Serves each folder under its path. Port 0 takes any free one. */
export async function serve(
  folders: Record<string, string>,
  port = 0,
): Promise<{ server: Server; origin: string }> {
  const server = createServer((request, response) => {
    const path = normalize(new URL(request.url ?? "/", "http://localhost").pathname);
    const [prefix, folder] =
      Object.entries(folders).find(([start]) => path.startsWith(start)) ?? [];
    const file =
      prefix &&
      folder &&
      join(folder, path.slice(prefix.length), path.endsWith("/") ? "index.html" : "");
    const found = file ? statSync(file, { throwIfNoEntry: false }) : undefined;
    if (!file || !found?.isFile()) return void response.writeHead(404).end();
    response.writeHead(200, {
      "content-type": TYPES[extname(file)] ?? "application/octet-stream",
      "content-length": found.size,
      "cache-control": "no-cache",
    });
    createReadStream(file).pipe(response);
  });
  await new Promise<void>((resolve, reject) =>
    server.once("error", reject).listen(port, "127.0.0.1", resolve),
  );
  return { server, origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

if (import.meta.main) {
  const [folder = "dist", port = "0"] = process.argv.slice(2);
  const { origin } = await serve({ "/": folder }, Number(port)).catch(() => {
    console.error(
      `Port ${port} is taken, so this uses another. The browser keeps a separate workspace for each port.`,
    );
    return serve({ "/": folder });
  });
  console.log(`Countersign is at ${origin}/`);
}
