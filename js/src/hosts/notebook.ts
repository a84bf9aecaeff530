import type { AnyModel, RenderProps } from "@anywidget/types";
import type { Host, Reply } from "../panel/host";
import { mount } from "../panel/mount";
import type { Changes, Page } from "../panel/protocol";

/** The synced traits of `Panel` in hosts/notebook/widget.py. */
interface Traits {
  _page: Page;
  _plotly: string;
  _layout_mode: Host["layout"];
  _toolbar: boolean;
}

type Message = { changes: Changes | null } | { ticket: string; reply: Reply };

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

function render({ model, el }: RenderProps<Traits>) {
  const waiting = new Map<string, (reply: Reply) => void>();
  let listener: ((changes?: Changes) => void) | undefined;
  const receive = (message: Message) => {
    if ("changes" in message) return listener?.(message.changes ?? undefined);
    waiting.get(message.ticket)?.(message.reply);
    waiting.delete(message.ticket);
  };
  model.on("msg:custom", receive);
  const view = unique();
  model.send({ opened: view });

  const unmount = mount(el, {
    layout: model.get("_layout_mode"),
    firstPage: model.get("_page"),
    bare: !model.get("_toolbar"),
    plotly: () => plotlyBytes(model),
    request: (request) =>
      new Promise((resolve) => {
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
    slowHint: document.body.dataset.voila === undefined ? KERNEL_HINT : SERVER_HINT,
  });
  return () => {
    model.off("msg:custom", receive);
    unmount();
    model.send({ closed: view });
  };
}

export default { render };
