/**
 * Packs the current sources with the debug executable, and installs the tarball into a DSH home that tests copy.
 *
 * Each test process does so in a folder of its own, unless `SIDEBAND_TEST_INSTALL` names one that running
 * this file has prepared.
 */
import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { cargoBinary, pack } from "../../scripts/bundle.ts";

export const ROOT = resolve(import.meta.dirname, "../..");
export const DSH = join(ROOT, "tests/dsh-host/node_modules/@deepseek-ai/dsh/lib/bin.js");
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
export async function dshPlugin(folder: string, store: string, ...args: string[]): Promise<void> {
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
  await promisify(execFile)(process.execPath, [DSH, "plugin", "--profile", "web", ...args], {
    cwd: folder,
    env,
  }).catch((error) => Promise.reject(new Error(`${error.message}\n${error.stdout}`)));
}

async function install(): Promise<{ home: string; store: string }> {
  const shared = process.env.SIDEBAND_TEST_INSTALL;
  const folder = shared ?? scratchFolder();
  if (!shared) process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  const [home, store] = [join(folder, ".dsh"), join(folder, "pnpm-store")];
  if (!existsSync(home)) {
    const tarball = await pack(folder, process.env.SIDEBAND_TEST_BINARY ?? cargoBinary("debug"));
    await dshPlugin(folder, store, "add", tarball);
  }
  return { home, store };
}

let installing: ReturnType<typeof install> | undefined;

/** The home with the plugin installed, and pnpm's store for it. Nothing may write to that home. */
export function installed(): ReturnType<typeof install> {
  installing ??= install();
  return installing;
}

if (process.argv[1] === import.meta.filename) await installed();
