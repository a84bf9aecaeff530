import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf, useServices } from "./context";
import type { MenuItem } from "./host";
import type { Action } from "./protocol";

export function useActionItems(actions: Action[]): MenuItem[] {
  const { act } = useServices();
  return actions.map((action) => ({ ...action, run: () => act(action) }));
}

interface Props {
  label: string;
  /** A function is asked each time that the menu opens. */
  items: MenuItem[] | (() => MenuItem[]);
  /** Show the label itself instead of three dots. */
  spelled?: boolean;
}

export function Menu({ label, items: given, spelled }: Props) {
  const items = typeof given === "function" ? given() : given;
  const { show } = useServices();
  const [open, setOpen] = useState(false);
  const button = useRef<HTMLButtonElement>(null);
  const list = useRef<HTMLDivElement>(null);

  // A popover, so that no scrolling box around the panel can clip it.
  useLayoutEffect(() => {
    const menu = list.current;
    if (!open || !menu || !button.current) return;
    menu.showPopover();
    const { right, top, bottom } = button.current.getBoundingClientRect();
    const fitsBelow = bottom + menu.offsetHeight < innerHeight;
    menu.style.left = `${Math.max(4, right - menu.offsetWidth)}px`;
    menu.style.top = `${fitsBelow ? bottom + 2 : Math.max(4, top - menu.offsetHeight - 2)}px`;
    menu.querySelector("button")?.focus({ preventScroll: true });
    const closed = new AbortController();
    const closeIfOutside = (event: Event) =>
      event.composedPath().includes(menu.parentElement as Element) || setOpen(false);
    // Not "focusin": a running notebook moves the focus without the reader doing anything.
    for (const type of ["pointerdown", "wheel", "keyup"]) {
      addEventListener(type, closeIfOutside, { capture: true, signal: closed.signal });
    }
    return () => closed.abort();
  }, [open]);

  function close() {
    setOpen(false);
    button.current?.focus({ preventScroll: true });
  }

  function onKeyDown(event: KeyboardEvent) {
    const buttons = [...(list.current?.querySelectorAll("button") ?? [])];
    const at = buttons.indexOf(event.target as HTMLButtonElement);
    const next = { ArrowDown: (at + 1) % buttons.length, ArrowUp: at - 1, Home: 0, End: -1 }[
      event.key
    ];
    if (next !== undefined) buttons.at(next)?.focus();
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  }

  async function choose(item: MenuItem) {
    close();
    try {
      await item.run();
    } catch (error) {
      await show({ notice: messageOf(error) });
    }
  }

  if (!items.length) return null;
  return (
    <div class="mw-menu">
      <button
        ref={button}
        type="button"
        class={spelled ? "mw-button" : "mw-dots"}
        aria-label={label}
        aria-haspopup="menu"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        {spelled && label}
      </button>
      {open && (
        <div ref={list} popover="manual" role="menu" aria-label={label} onKeyDown={onKeyDown}>
          {items.map((item) => (
            <button
              type="button"
              role="menuitem"
              class={item.danger ? "mw-bad" : undefined}
              onClick={() => choose(item)}
            >
              {item.label}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}
