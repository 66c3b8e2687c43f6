/** From a command to its effect on the page, and what an idle page asks for. */
import { setTimeout as sleep } from "node:timers/promises";
import { startBrowser } from "../../browser/page.ts";
import { atRest, median, ms, pool, start } from "./measure.ts";

export async function browser(t): Promise<void> {
  const dsh = await start(t);
  const [source, target] = [
    await dsh.session("Source", "Keep fact-a."),
    await dsh.session("Target", "Hello."),
  ];
  const page = await (await startBrowser(t, dsh))(t, "Target");
  for (const earlier of [0, 1000]) {
    await pool(earlier, 8, async (number) =>
      dsh.sideband(target, `dismiss ${await dsh.send(source, `${target} --focus ${number}`, "delivered")}`),
    );
    const delays = [];
    for (let round = 0; round < 21; round++) {
      const job = await dsh.send(source, `${target} --preview`);
      await atRest(dsh);
      await sleep(300);
      const shown = page.evaluate(whenInboxShows);
      await sleep(50);
      const approved = Date.now();
      await dsh.sideband(source, `approve ${job}`);
      delays.push((await shown) - approved);
      await dsh.sideband(target, `dismiss ${job}`);
    }
    console.log(
      `approve to the receiver's screen, after ${earlier} jobs: median ${ms(median(delays))}, worst ${ms(Math.max(...delays))}`,
    );
  }
  await sleep(1000);
  let requests = 0;
  page.on("request", () => requests++);
  await sleep(20_000);
  console.log(`requests from an idle page in 20 s: ${requests}`);
}

/** Runs in the page. */
function whenInboxShows(): Promise<number> {
  return new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (!document.querySelector('[aria-label="Sideband inbox"]')) return;
      observer.disconnect();
      requestAnimationFrame(() => resolve(Date.now()));
    });
    observer.observe(document.body, { childList: true, subtree: true });
  });
}
