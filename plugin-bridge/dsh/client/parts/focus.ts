/** The keyboard keeps its place: when the control with the focus goes, what was around it takes the focus. */
import type { FocusEvent } from "react";

/** The element and its ancestors, as they are now, short of the body. */
export function withAncestors(element: Element | null): HTMLElement[] {
  if (!(element instanceof HTMLElement) || element === document.body) return [];
  return [element, ...withAncestors(element.parentElement)];
}

/** Never a neighbouring control, where a second press of the same key would do something else. */
export function focusFirstLeft(elements: readonly HTMLElement[]): void {
  for (const element of elements.filter(({ isConnected }) => isConnected)) {
    const borrowed = element.tabIndex < 0 && !element.hasAttribute("tabindex");
    const giveBack = (): void => {
      element.removeAttribute("tabindex");
      element.removeAttribute("data-sideband-resting");
    };
    if (borrowed) {
      element.tabIndex = -1;
      element.setAttribute("data-sideband-resting", "");
    }
    element.focus({ preventScroll: true });
    if (document.activeElement === element) {
      if (borrowed) element.addEventListener("blur", giveBack, { once: true });
      return;
    }
    if (borrowed) giveBack();
  }
}

/** The `onFocus` of every part whose controls come and go. */
export function keepFocusNear({ target }: FocusEvent<HTMLElement>): void {
  const around = withAncestors(target.parentElement);
  const watcher = new MutationObserver((): void => {
    const active = document.activeElement;
    const gone = !target.isConnected || target.matches(":disabled");
    if (active === target && !gone) return;
    watcher.disconnect();
    if (gone && (active === target || active === document.body)) focusFirstLeft(around);
  });
  watcher.observe(document.body, { childList: true, subtree: true, attributeFilter: ["disabled"] });
}
