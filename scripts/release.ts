/**
 * Builds the release executable and the bundle around it.
 *
 * `lib` builds in place, which is what an install from git runs. `tarball` writes `dist/*.tgz` and prints its path.
 */
import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { resolve } from "node:path";
import process from "node:process";
import { buildLib, cargoBinary, pack } from "./bundle.ts";

process.chdir(resolve(import.meta.dirname, ".."));
const cargo = spawnSync("cargo", ["build", "--release", "--locked", "--bin", "sideband"], {
  stdio: "inherit",
});
if (cargo.error)
  console.error("Building Sideband needs Rust (https://rustup.rs). A release tarball does not.");
if (cargo.status !== 0) process.exit(1);

if (process.argv[2] === "tarball") {
  rmSync("dist", { recursive: true, force: true });
  console.log(await pack(resolve("dist"), cargoBinary("release")));
} else {
  await buildLib(resolve("lib"), cargoBinary("release"));
}
