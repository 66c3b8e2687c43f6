/** Builds the DSH bundle: the plugin's JavaScript and one `sideband` executable. */
import { execFileSync } from "node:child_process";
import { cpSync, globSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import process from "node:process";
import { Ajv } from "ajv";
import standalone from "ajv/dist/standalone/index.js";
import { type BuildOptions, build, type Plugin } from "esbuild";

const ROOT: string = resolve(import.meta.dirname, "..");
const SOURCE: string = join(ROOT, "plugin-bridge/dsh");
const MANIFEST: Record<string, unknown> = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));

/** Compiles the settings' schemas now, so that the plugin ships no schema compiler. */
const validators: Plugin = {
  name: "validators",
  setup(builder): void {
    builder.onResolve({ filter: /^validator:/ }, ({ path }) => ({
      path: path.replace("validator:", ""),
      namespace: "validator",
    }));
    builder.onLoad({ filter: /./, namespace: "validator" }, ({ path }) => {
      const schema = JSON.parse(readFileSync(join(SOURCE, `generated/${path}.schema.json`), "utf8"));
      const checks = { $data: true, useDefaults: true, allErrors: true, verbose: true };
      const ajv = new Ajv({ ...checks, strict: false, validateFormats: false, code: { source: true } });
      return { contents: standalone.default(ajv, ajv.compile(schema)), resolveDir: ROOT };
    });
  },
};

/** Where cargo puts the executable of a profile. */
export function cargoBinary(profile: "debug" | "release"): string {
  const target = resolve(ROOT, process.env["CARGO_TARGET_DIR"] ?? "target");
  return join(target, profile, process.platform === "win32" ? "sideband.exe" : "sideband");
}

/** Writes the package's `lib` folder. */
export async function buildLib(lib: string, binary: string): Promise<void> {
  rmSync(lib, { recursive: true, force: true });
  const common: BuildOptions = { absWorkingDir: ROOT, bundle: true, target: "es2024", logLevel: "warning" };
  const node: BuildOptions = { ...common, platform: "node", format: "esm" };
  // Splitting puts the bridge in one module that both rows import, which is how they share an engine.
  const rows = ["sideband", "relay"].map((row) => join(SOURCE, `rows/${row}.ts`));
  await build({ ...node, entryPoints: rows, outdir: lib, splitting: true, plugins: [validators] });
  await build({ ...node, entryPoints: globSync(join(SOURCE, "launch/*.ts")), outdir: join(lib, "launch") });

  writeFileSync(join(lib, "client.js"), await buildClient(common));
  cpSync(binary, join(lib, "bin", `${process.platform}-${process.arch}`, basename(cargoBinary("release"))));
}

/**
 * DSH's page takes a plugin as one CommonJS factory, and supplies React and its own packages. It adopts the
 * style element that the factory adds, and removes it with the plugin.
 */
async function buildClient(common: BuildOptions): Promise<string> {
  const { outputFiles } = await build({
    ...common,
    entryPoints: [join(SOURCE, "client/index.tsx")],
    outfile: "client.js",
    write: false,
    format: "cjs",
    external: ["react", "@deepseek-ai/*"],
  });
  const output = (ending: string): string =>
    outputFiles.find(({ path }) => path.endsWith(ending))?.text ?? "";
  return `window.__ModuleLoader__.load({ id: ${JSON.stringify(MANIFEST["name"])}, factory(require) {
const module = { exports: {} };
document.head.appendChild(document.createElement("style")).textContent = ${JSON.stringify(output(".css"))};
${output(".js")}
return module.exports; } });
`;
}

/** Writes the tarball into `folder`, by way of a subfolder `package`, and returns its path. */
export async function pack(folder: string, binary: string): Promise<string> {
  const staged = join(folder, "package");
  mkdirSync(staged, { recursive: true });
  await buildLib(join(staged, "lib"), binary);
  for (const file of globSync(["cordis.patch.yml", "LICENSE", "README*.md"], { cwd: ROOT })) {
    cpSync(join(ROOT, file), join(staged, file));
  }
  const { scripts: _scripts, devDependencies: _tools, ...manifest } = MANIFEST;
  writeFileSync(join(staged, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
  const name = `${MANIFEST["name"]}-${MANIFEST["version"]}-${process.platform}-${process.arch}.tgz`;
  execFileSync("tar", ["-czf", name, "package"], { cwd: folder });
  rmSync(staged, { recursive: true });
  return join(folder, name);
}
