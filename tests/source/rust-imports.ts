/** Which Rust files use which, with each re-export followed to the file that defines the item. */

import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";

interface Module {
  file: string;
  parent: Module | undefined;
  children: Map<string, Module>;
  /** What each `use` brings in. A glob's name is `*`. */
  imports: { name: string; path: string[] }[];
  code: string;
}

const COMMENT_OR_LITERAL =
  /\/\/.*|\/\*[\s\S]*?\*\/|\bb?r(#*)"[\s\S]*?"\1|"(?:\\[\s\S]|[^"\\])*"|'(?:\\.|[^'\\])'/g;
const USE = /\buse\s+([^;]+);/g;

/** `a::{b, c::{self, d}}` gives `a::b`, `a::c` and `a::c::d`. */
function flatten(tree: string): string[] {
  const innermost = /([\w:]*)\{([^{}]*)\}/;
  let flat = tree;
  while (innermost.test(flat)) {
    flat = flat.replace(innermost, (_, prefix: string, items: string) =>
      items.replace(/[^,\s][^,]*/g, (item) => prefix + item),
    );
  }
  return flat
    .split(",")
    .map((path) => path.trim().replace("::self", ""))
    .filter(Boolean);
}

function load(file: string, parent?: Module): Module {
  const source = readFileSync(file, "utf8").replace(/^#\[cfg\(test\)\]\nmod \w+ \{[\s\S]*/m, "");
  const code = source.replace(COMMENT_OR_LITERAL, "");
  const imports = [...code.matchAll(USE)].flatMap(([, tree = ""]) =>
    flatten(tree).map((item) => {
      const [path = "", alias] = item.split(" as ");
      return { name: alias ?? path.replace(/.*::/, ""), path: path.split("::") };
    }),
  );
  const module: Module = { file, parent, children: new Map(), imports, code: code.replace(USE, "") };
  const folder = !parent || basename(file) === "mod.rs" ? dirname(file) : file.replace(/\.rs$/, "");
  for (const [, path, name = ""] of source.matchAll(/^(?:#\[path = "(.*)"\]\n)?(?:pub\S* )?mod (\w+);/gm)) {
    const own = [join(folder, `${name}.rs`), join(folder, name, "mod.rs")].find(existsSync);
    module.children.set(name, load(path ? join(dirname(file), path) : String(own), module));
  }
  return module;
}

function root(module: Module): Module {
  return module.parent ? root(module.parent) : module;
}

/** The module that defines what `path` names in `module`; nothing for another crate's item. */
function resolve(module: Module | undefined, path: string[], seen = new Set<object>()): Module | undefined {
  const [first, ...rest] = path;
  if (!module || first === undefined || first === "*" || first === "self") {
    return first === "self" ? resolve(module, rest, seen) : module;
  }
  if (first === "crate") return resolve(root(module), rest, seen);
  if (first === "super") return resolve(module.parent, rest, seen);
  if (module.children.has(first)) return resolve(module.children.get(first), rest, seen);
  if (new RegExp(`\\b(struct|enum|trait|type|fn|const|static) ${first}\\b`).test(module.code)) return module;
  for (const one of module.imports.filter((one) => [first, "*"].includes(one.name) && !seen.has(one))) {
    const onward = one.name === "*" ? [...one.path.slice(0, -1), ...path] : [...one.path, ...rest];
    const found = resolve(module, onward, new Set([...seen, one]));
    if (found) return found;
  }
  return undefined;
}

/** For each file of the crate that starts at `file`, the files that it uses. */
export function rustImports(file: string): Map<string, string[]> {
  const graph = new Map<string, string[]>();
  const visit = (module: Module): void => {
    const inline = [...module.code.matchAll(/\w+(?:::\w+)+/g)].map(([path]) => path.split("::"));
    const paths = [...module.imports.map((one) => one.path), ...inline];
    graph.set(
      module.file,
      paths.flatMap((path) => resolve(module, path)?.file ?? []),
    );
    module.children.forEach(visit);
  };
  visit(load(file));
  return graph;
}
