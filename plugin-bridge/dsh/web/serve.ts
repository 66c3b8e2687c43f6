/** The host side of the browser half. */
import type { Bridge } from "../bridge.ts";
import type { Context } from "../host/dsh.ts";
import { serveChannel } from "../host/page.ts";
import type { SavedSettings } from "../host/saved.ts";
import { JOBS_CHANNEL, SETUP_CHANNEL } from "./api.ts";
import { jobsApi } from "./jobs.ts";
import { setupApi } from "./setup.ts";

/** Does nothing in a profile that serves no page. */
export function servePage(ctx: Context, bridge: Bridge, saved: SavedSettings): void {
  serveChannel(ctx, JOBS_CHANNEL, "trusted-host", jobsApi(ctx, bridge));
  serveChannel(ctx, SETUP_CHANNEL, "loopback", setupApi(ctx, bridge, saved));
}
