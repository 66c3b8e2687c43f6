/** Settings can change behind an open card: in another tab, or in DSH's file. */
import { useEffect, useReducer } from "react";

const CHANNEL = "sideband-settings";

export function announceSave(): void {
  const channel = new BroadcastChannel(CHANNEL);
  channel.postMessage(null);
  channel.close();
}

/** Counts the saves in this browser, and the user's returns to this window. */
export function usePossibleChanges(): number {
  const [count, add] = useReducer((before: number): number => before + 1, 0);
  useEffect(() => {
    const channel = new BroadcastChannel(CHANNEL);
    channel.onmessage = add;
    window.addEventListener("focus", add);
    return (): void => {
      channel.close();
      window.removeEventListener("focus", add);
    };
  }, []);
  return count;
}
