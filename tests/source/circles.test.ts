/** No two files import each other, nor does a longer circle. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { test } from "node:test";
import { rustImports } from "./rust-imports.ts";

const ROOT = join(import.meta.dirname, "../..");

function tracked(...patterns: string[]): string[] {
  const names = execFileSync("git", ["ls-files", "-z", ...patterns], { cwd: ROOT, encoding: "utf8" });
  return names.split("\0").flatMap((name) => (name ? join(ROOT, name) : []));
}

/** One circle for each import that closes one. */
function circles(graph: Map<string, string[]>, base = ROOT): string[] {
  const [found, done] = [[] as string[], new Set<string>()];
  const walk = (file: string, trail: string[]): void => {
    if (trail.includes(file)) {
      found.push([...trail.slice(trail.indexOf(file)), file].map((path) => relative(base, path)).join(" > "));
    } else if (!done.has(file)) {
      for (const next of new Set(graph.get(file))) if (next !== file) walk(next, [...trail, file]);
      done.add(file);
    }
  };
  for (const file of graph.keys()) walk(file, []);
  return found;
}

test("no Rust files import each other", () => {
  const files = tracked("*.rs");
  const crates = files.filter((file) => /\/(lib|main)\.rs$|\/(tests|benches|examples)\/\w+\.rs$/.test(file));
  const graph = new Map(crates.flatMap((file) => [...rustImports(file)]));
  assert.deepEqual(
    files.filter((file) => !graph.has(file)),
    [],
  );
  assert.deepEqual(circles(graph), []);
});

test("no TypeScript files import each other, types included", () => {
  const imports = (file: string): string[] =>
    [...readFileSync(file, "utf8").matchAll(/\b(?:from|import) ?\(?"(\.[^"]+)"/g)].map(([, path = ""]) =>
      join(dirname(file), path),
    );
  assert.deepEqual(circles(new Map(tracked("*.ts", "*.tsx").map((file) => [file, imports(file)]))), []);
});

test("a circle is found through a re-export, and a re-export alone is none", (t) => {
  const folder = mkdtempSync(join(tmpdir(), "circles-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const files = {
    "lib.rs": "mod a;\nmod b;\nmod c;\npub use self::{a::A, b::*};",
    "a.rs": "pub struct A(crate::B);",
    "b.rs": "use super::{A as Other};\npub struct B;",
    "c.rs": 'use crate::A; // crate::c\nconst NOTE: &str = "use crate::B;";',
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  assert.deepEqual(circles(rustImports(join(folder, "lib.rs")), folder), ["a.rs > b.rs > a.rs"]);
});
