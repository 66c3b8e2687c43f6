/** The host side of the browser half. */
import type { Bridge } from "../bridge.ts";
import { serveChannel } from "../host/channel.ts";
import type { Context } from "../host/dsh.ts";
import type { SavedSettings } from "../host/saved.ts";
import { JOBS_CHANNEL, SETUP_CHANNEL } from "./api.ts";
import { jobsApi } from "./jobs.ts";
import { setupApi } from "./setup.ts";

interface Started {
  readonly bridge: Bridge;
  readonly saved: SavedSettings;
}

/** Does nothing in a profile that serves no page. While Sideband is off, each request is told why. */
export function servePage(ctx: Context, started: Promise<Started>): void {
  async function running(): Promise<Started> {
    const parts = await started;
    parts.bridge.breaker.check();
    return parts;
  }
  serveChannel(ctx, JOBS_CHANNEL, "trusted-host", jobsApi(ctx, running));
  serveChannel(ctx, SETUP_CHANNEL, "loopback", setupApi(ctx, running));
}
