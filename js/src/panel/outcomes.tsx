import { useEffect, useState } from "preact/hooks";
import { type Ask, messageOf, type Services } from "./context";
import type { Feed } from "./feed";
import { Prompt } from "./Prompt";
import type { Action, Dialog, Outcome } from "./protocol";
import { save } from "./save";

const NOTICE_MS = 6000;

/** For pages that may not write to the clipboard, such as those served over plain HTTP. */
const copyByHand = (text: string): Dialog => ({
  title: "Select this text and copy it",
  blocks: [{ kind: "code", label: "Text", text, diff: false }],
  inputs: [],
  actions: [],
});

let dialogs = 0;

/** Sends actions, and draws what comes of them: a notice with its undo, or a dialog. */
export function useOutcomes(ask: Ask, feed: Pick<Feed, "query" | "notify">) {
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
              <button type="button" class="mw-link" onClick={() => act(undo)}>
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
