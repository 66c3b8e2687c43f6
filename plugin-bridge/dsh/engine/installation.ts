/** Where this package, its executable and the running DSH are. */
import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import process from "node:process";
import { isSea } from "node:sea";
import type { Installation } from "../generated/wire.ts";

/** Every bundle is written straight into `lib/`. */
const LIB: string = import.meta.dirname;
const BINARIES: string = join(LIB, "bin");
const PLATFORM: string = `${process.platform}-${process.arch}`;
const OVERRIDE: string | undefined = process.env["SIDEBAND_BINARY"] || undefined;

export const BINARY: string = resolve(
  OVERRIDE ?? join(BINARIES, PLATFORM, process.platform === "win32" ? "sideband.exe" : "sideband"),
);

/** No program starts on Windows without this. All else reaches the engine with `hello`, and stays in its memory. */
export function systemEnvironment(): NodeJS.ProcessEnv {
  return { SYSTEMROOT: process.env["SYSTEMROOT"] };
}

/** `SIDEBAND_HOME`, if it names a store. No shell expands a tilde in a `.env`, so this does, as the command line does. */
export function chosenStore(): string | undefined {
  const chosen = process.env["SIDEBAND_HOME"];
  return chosen ? resolve(chosen.replace(/^~(?=$|\/)/, homedir)) : undefined;
}

/** Says why the executable is not there, and how to get it; nothing if it is there. */
export function missingBinary(): string | undefined {
  if (existsSync(BINARY)) return undefined;
  if (OVERRIDE) return `its executable is missing: SIDEBAND_BINARY names ${BINARY}, which does not exist`;
  const others = existsSync(BINARIES) ? readdirSync(BINARIES).filter((name) => name !== PLATFORM) : [];
  return others.length > 0
    ? `this package was built for ${others.join(", ")}, and this machine is ${PLATFORM}. ` +
        "Install the plugin from its git URL, which builds it here"
    : `its executable is missing: ${BINARY}. Install the plugin again`;
}

export function describeInstallation(dshHome: string): Installation {
  const { argv, env, execPath, version } = process;
  const known = {
    node: execPath,
    nodeVersion: version,
    // DSH's single executable is its own entry: the script's path exists only inside it.
    dshEntry: isSea() ? execPath : argv[1],
    dshVersion: dshVersion(argv[1]),
    packageDir: dirname(LIB),
    store: chosenStore(),
    envWorkspaceRoots: env["DSH_MCP_WORKSPACE_ROOTS"],
    envCredentialsPath: env["DSH_MCP_CREDENTIALS_PATH"],
    envDataDir: env["DSH_MCP_DATA_DIR"],
  };
  return { dshHome, binary: BINARY, ...known };
}

/** Another launcher than these two leaves the version unknown. */
function dshVersion(entry = ""): string | undefined {
  try {
    // The entry is the single executable's bootstrap, which has no real path, or `lib/bin.js` of DSH's package.
    const folder = isSea()
      ? join(entry, "../node_modules/@deepseek-ai/dsh")
      : join(realpathSync(entry), "../..");
    const manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    return manifest.name === "@deepseek-ai/dsh" ? manifest.version : undefined;
  } catch {
    return undefined;
  }
}
