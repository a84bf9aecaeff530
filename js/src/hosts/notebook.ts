import type { AnyModel, InitializeProps, RenderProps } from "@anywidget/types";
import type { Kernel } from "@jupyterlab/services";
import type { Host, Reply } from "../panel/host";
import { mount } from "../panel/mount";
import type { Changes, Page } from "../panel/protocol";
import { followKernel, followPage, followServer } from "./notebook/connection";
import { type Bundle, latest } from "./notebook/latest";

/** The synced traits of `Panel` in hosts/notebook/widget.py. */
interface Traits {
  _page: Page;
  _plotly: string;
  _layout_mode: Host["layout"];
  _toolbar: boolean;
}

type Message =
  | { changes: Changes | null }
  | { ticket: string; reply: Reply }
  | { saved: Bundle; widget: string };

const KERNEL_HINT =
  "Waiting for the kernel. If a cell is running, this goes on when it ends. " +
  "If the kernel has stopped, run this cell again.";
const SERVER_HINT = "Still waiting for the server. If this goes on, reload the page.";

const unique = () => crypto.getRandomValues(new Uint32Array(2)).join();

async function plotlyBytes(model: AnyModel<Traits>): Promise<BlobPart> {
  const id = model.get("_plotly").replace("IPY_MODEL_", "");
  const holder = await model.widget_manager.get_model<{ gzipped: DataView<ArrayBuffer> }>(id);
  return holder.get("gzipped");
}

/** Even a panel that has not been scrolled to is saved as it stands. */
function initialize({ model }: InitializeProps<Traits>) {
  model.on("msg:custom", (message: Message) => {
    if ("saved" in message) latest.set(message.widget, message.saved);
  });
}

function render({ model, el }: RenderProps<Traits>) {
  const waiting = new Map<string, (reply: Reply) => void>();
  let listener: ((changes?: Changes) => void) | undefined;
  let trouble: string | null = null;
  const receive = (message: Message) => {
    if ("changes" in message) listener?.(message.changes ?? undefined);
    else if ("saved" in message) el.dataset.measureWidget = message.widget;
    else {
      waiting.get(message.ticket)?.(message.reply);
      waiting.delete(message.ticket);
    }
  };
  model.on("msg:custom", receive);
  const view = unique();
  model.send({ opened: view });
  const isServed = document.body.dataset.voila !== undefined;
  const { kernel } = model.widget_manager as { kernel?: Kernel.IKernelConnection | null };

  el.style.flexGrow = "1"; // In a box such as `HBox`.
  const unmount = mount(el, {
    layout: model.get("_layout_mode"),
    firstPage: model.get("_page"),
    bare: !model.get("_toolbar"),
    plotly: () => plotlyBytes(model),
    request: (request) =>
      new Promise((resolve) => {
        if (trouble) return resolve({ error: trouble });
        // Every view of the widget, in every tab, hears every reply.
        const ticket = unique();
        waiting.set(ticket, resolve);
        model.send({ ticket, request });
      }),
    subscribe(notify) {
      listener = notify;
      return () => {
        listener = undefined;
      };
    },
    onTrouble(tell) {
      const pass = (now: string | null) => {
        trouble = now;
        if (now) {
          for (const resolve of waiting.values()) resolve({ error: now });
          waiting.clear();
        }
        tell(now);
      };
      if (kernel) return (isServed ? followServer : followKernel)(kernel, pass);
      return document.querySelector("marimo-anywidget") ? followPage(pass) : () => {};
    },
    onFirstPage(take) {
      const pass = () => take(model.get("_page"));
      model.on("change:_page", pass);
      return () => model.off("change:_page", pass);
    },
    slowHint: isServed ? SERVER_HINT : KERNEL_HINT,
  });
  return () => {
    model.off("msg:custom", receive);
    unmount();
    if (!trouble) model.send({ closed: view });
  };
}

export default { initialize, render };
