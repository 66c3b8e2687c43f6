/**
 * Packs the current sources with the debug executable, and installs the tarball into a DSH home that tests copy.
 *
 * Each test process does so in a folder of its own, unless `SIDEBAND_TEST_INSTALL` names one that running
 * this file has prepared.
 */
import { execFile } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { cargoBinary, pack } from "../../scripts/bundle.ts";

export const ROOT = resolve(import.meta.dirname, "../..");

export type Generation = "current" | "rc8";
/** The DSH that tests run on, unless they ask for one. */
export const GENERATION = (process.env.SIDEBAND_TEST_DSH ?? "current") as Generation;
/** The command that starts each DSH. `install_dsh` in `scripts/toolchain.sh` puts them there. */
export const DSH: Record<Generation, string[]> = {
  current: [join(ROOT, ".tools/dsh/dsh")],
  rc8: [process.execPath, join(ROOT, "tests/dsh-host/node_modules/@deepseek-ai/dsh/lib/bin.js")],
};
if (!DSH[GENERATION]) throw new Error("SIDEBAND_TEST_DSH must be current or rc8");
/** Within a DSH home. */
export const PACKAGE = "profiles/web/node_modules/dsh-sideband-relay";
export const BINARY = `${PACKAGE}/lib/bin/${process.platform}-${process.arch}/sideband`;

export function scratchFolder(): string {
  return realpathSync(mkdtempSync(join(tmpdir(), "sideband-")));
}

/** All that a process under test inherits. `folder` stands in for the user's home. */
export function cleanEnvironment(folder: string): Record<string, string> {
  return {
    PATH: `${dirname(process.execPath)}:${process.env.PATH}`,
    HOME: folder,
    DSH_HOME: join(folder, ".dsh"),
    DSH_TELEMETRY_DISABLED: "1",
  };
}

/** Runs `dsh plugin --profile web …` for the home in `folder`. Only another bundle's dependencies need a registry. */
export async function dshPlugin(
  generation: Generation,
  folder: string,
  store: string,
  ...args: string[]
): Promise<void> {
  const registry = Object.entries(process.env).filter(([name]) =>
    /^(npm_config_|NODE_EXTRA_CA_CERTS)/i.test(name),
  );
  const env = {
    npm_config_userconfig: join(homedir(), ".npmrc"),
    ...Object.fromEntries(registry),
    ...cleanEnvironment(folder),
    npm_config_store_dir: store,
    npm_config_update_notifier: "false",
  };
  const [program, ...entry] = DSH[generation];
  await promisify(execFile)(program, [...entry, "plugin", "--profile", "web", ...args], {
    cwd: folder,
    env,
  }).catch((error) => Promise.reject(new Error(`${error.message}\n${error.stdout}`)));
}

interface Installed {
  home: string;
  /** pnpm's store for it. */
  store: string;
}

let root: string | undefined;
let packing: Promise<string> | undefined;
const installing: Partial<Record<Generation, Promise<Installed>>> = {};

function installRoot(): string {
  root ??= process.env.SIDEBAND_TEST_INSTALL;
  if (!root) {
    root = scratchFolder();
    process.on("exit", () => rmSync(root, { recursive: true, force: true }));
  }
  return root;
}

async function install(generation: Generation): Promise<Installed> {
  const folder = join(installRoot(), generation);
  const [home, store] = [join(folder, ".dsh"), join(installRoot(), "pnpm-store")];
  if (!existsSync(home)) {
    mkdirSync(folder, { recursive: true });
    packing ??= pack(installRoot(), process.env.SIDEBAND_TEST_BINARY ?? cargoBinary("debug"));
    await dshPlugin(generation, folder, store, "add", await packing);
  }
  return { home, store };
}

/** A home with the plugin installed. Nothing may write to it. */
export function installed(generation = GENERATION): Promise<Installed> {
  installing[generation] ??= install(generation);
  return installing[generation];
}

if (process.argv[1] === import.meta.filename) {
  await installed("current");
  await installed("rc8");
}
