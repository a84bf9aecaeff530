import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Ask, messageOf, type Services } from "./context";
import type { Feed } from "./feed";
import { Prompt } from "./Prompt";
import type { Action, Dialog, Outcome } from "./protocol";
import { save } from "./save";

const NOTICE_MS = 6000;
const FOCUS_MS = 5000;

/** For pages that may not write to the clipboard, such as those served over plain HTTP. */
const copyByHand = (text: string): Dialog => ({
  title: "Select this text and copy it",
  blocks: [{ kind: "code", label: "Text", text, diff: false }],
  inputs: [],
  actions: [],
});

let dialogs = 0;

/**
 * An action may remove the button that had the focus. For a moment after it, a focus that is
 * lost goes to the element that is named, once that is there, and meanwhile to the panel.
 */
function useKeptFocus(root: RefObject<HTMLElement | null>) {
  const wanted = useRef({ selector: "", until: 0 });
  useLayoutEffect(() => {
    const panel = root.current;
    if (!panel || performance.now() > wanted.current.until) return;
    const isLost = document.activeElement === document.body || panel.matches(":focus");
    const target = panel.querySelector<HTMLElement>(wanted.current.selector) ?? panel;
    if (isLost) target.focus({ preventScroll: true });
  });
  return (selector: string) => {
    wanted.current = { selector, until: performance.now() + FOCUS_MS };
  };
}

/** Sends actions, and draws what comes of them: a notice with its undo, or a dialog. */
export function useOutcomes(
  ask: Ask,
  feed: Pick<Feed, "query" | "notify">,
  root: RefObject<HTMLElement | null>,
) {
  const keepFocus = useKeptFocus(root);
  const [notice, setNotice] = useState<{ text: string; undo?: Action | null } | null>(null);
  const [open, setOpen] = useState<{ key: number; dialog: Dialog } | null>(null);

  useEffect(() => {
    // An undo or a long message stays until it is dismissed.
    if (!notice || notice.undo || notice.text.length > 80) return;
    const timer = setTimeout(() => setNotice(null), NOTICE_MS);
    return () => clearTimeout(timer);
  }, [notice]);

  const [{ send, show, act }] = useState(() => {
    const show = async ({ notice, undo, dialog, clipboard, download }: Partial<Outcome>) => {
      if (download) save(download.name, new Blob([download.text], { type: download.media_type }));
      if (clipboard) {
        try {
          await navigator.clipboard.writeText(clipboard);
        } catch {
          return setOpen({ key: ++dialogs, dialog: copyByHand(clipboard) });
        }
      }
      if (dialog) setOpen({ key: ++dialogs, dialog });
      setNotice(notice ? { text: notice, undo } : null);
    };
    const send: Services["act"] = async ({ name, id, args }) => {
      const outcome = await ask({ type: "act", name, id, args, query: feed.query });
      keepFocus(outcome.undo ? ".mw-undo" : `[data-measurement-id="${CSS.escape(id ?? "")}"]`);
      feed.notify();
      setOpen(null);
      await show(outcome);
    };
    const act: Services["act"] = (action) =>
      send(action).catch((error) => setNotice({ text: messageOf(error) }));
    return { send, show, act };
  });

  const undo = notice?.undo;
  const close = () => setOpen((current) => (current === open ? null : current));
  const overlay = (
    <>
      <div role="status" class="mw-notices">
        {notice && (
          <div class="mw-notice">
            <span dir="auto">{notice.text}</span>
            {undo && (
              <button type="button" class="mw-link mw-undo" onClick={() => act(undo)}>
                {undo.label}
              </button>
            )}
            <button type="button" aria-label="Dismiss" onClick={() => setNotice(null)}>
              ✕
            </button>
          </div>
        )}
      </div>
      {open && <Prompt key={open.key} dialog={open.dialog} submit={send} close={close} />}
    </>
  );
  return { act, show, overlay };
}
