// The Content Security Policy that the built page may have, and no more.
import { readFileSync } from "node:fs";

const ALLOWED: Record<string, string[]> = {
  "default-src": ["'none'"],
  "script-src": ["'self'", "'wasm-unsafe-eval'"],
  "worker-src": ["'self'", "blob:"],
  // A report's frame inherits this policy, and reports carry their own styles.
  "style-src": ["'self'", "'unsafe-inline'"],
  "img-src": ["'self'", "data:"],
  "manifest-src": ["'self'"],
  "connect-src": ["'self'"],
  "base-uri": ["'none'"],
  "form-action": ["'none'"],
};

/** Every address that the page may reach: the providers, the connectors and the deployer's own endpoint. */
export function endpoints(custom = process.env.COUNTERSIGN_ENDPOINT): string[] {
  const listed = (path: string): { base?: string }[] =>
    JSON.parse(readFileSync(new URL(path, import.meta.url), "utf8"));
  const services = [
    "../crates/planner/providers.json",
    "../crates/connectors/services.json",
  ].flatMap(listed);
  const bases = [...services.map(({ base }) => base), custom];
  return bases.flatMap((base) => {
    if (!base) return [];
    const { protocol, hostname, href } = new URL(base);
    const isLocal = ["localhost", "127.0.0.1"].includes(hostname);
    if ((protocol !== "https:" && !isLocal) || !/^https?:\/\/[\w.:/-]+$/.test(href)) {
      throw new Error(
        `${base} cannot be an endpoint. Give one plain https address, such as https://models.example.com/v1.`,
      );
    }
    return [`${href.replace(/\/$/, "")}/`];
  });
}

/** What is wrong with a page's policy. Nothing, if it is as strict as it must be. */
export function faults(html: string, reachable: string[]): string[] {
  const meta = /<meta http-equiv="Content-Security-Policy" content="([^"]*)"/.exec(html);
  if (!meta?.[1]) return ["There is no policy."];
  const found: string[] = [];
  const directives = meta[1].split(";").map((directive) => directive.trim().split(/\s+/));
  for (const [name = "", ...sources] of directives) {
    const allowed = [...(ALLOWED[name] ?? []), ...(name === "connect-src" ? reachable : [])];
    found.push(
      ...sources
        .filter((source) => !allowed.includes(source))
        .map((source) => `${name} allows ${source}.`),
    );
  }
  found.push(
    ...Object.keys(ALLOWED)
      .filter((name) => !directives.some(([own]) => own === name))
      .map((name) => `${name} is missing.`),
  );
  if (/<(script|link|style)/.test(html.slice(0, meta.index)))
    found.push("Something loads before the policy.");
  if (/<script(?![^>]*\ssrc=)|<[^>]*\son\w+=/.test(html)) found.push("There is an inline script.");
  if (/\s(src|href)="(\w+:|\/)/.test(html))
    found.push("Something loads from outside the site's own folder.");
  return found;
}
