import type { Event } from "@jupyterlab/services";
import { Widget } from "@lumino/widgets";
import { render } from "preact";
import { Frame, type Props } from "./Frame";
import type { Place, Server } from "./server";
import { Watch } from "./watch";

interface Options extends Pick<Props, "cardMenu" | "widen"> {
  server: Server;
  events: Event.IManager;
  place: Place;
  /** Called when the user pins or unpins a project, so that the choice can be saved. */
  pinned(): void;
}

/** The panel as a tab of Jupyter. It draws nothing until it is first shown. */
export class MeasurementsView extends Widget {
  readonly watch: Watch;
  private managing = false;
  private started = false;
  private isDue = false;

  constructor(private options: Options) {
    super();
    this.addClass("mw-lab");
    this.node.tabIndex = -1;
    this.watch = new Watch(options.server, options.events, options.place);
    this.watch.onChange = () => this.draw();
  }

  pin(project: string | null): void {
    this.watch.move({ project });
    this.options.pinned();
    this.manage(false);
  }

  manage(managing: boolean): void {
    this.managing = managing;
    this.draw();
  }

  dispose(): void {
    if (this.isDisposed) return;
    this.watch.end();
    render(null, this.node);
    super.dispose();
  }

  protected onActivateRequest(): void {
    if (!this.node.contains(document.activeElement)) this.node.focus();
  }

  protected onAfterAttach(): void {
    this.watch.setVisible(this.isVisible);
  }

  protected onAfterShow(): void {
    this.watch.setVisible(true);
  }

  protected onAfterHide(): void {
    this.watch.setVisible(false);
  }

  /** Never at once: what is being drawn may itself ask for this. */
  private draw(): void {
    if (!this.isDue) queueMicrotask(() => this.drawNow());
    this.isDue = true;
  }

  private drawNow(): void {
    this.isDue = false;
    if (this.isDisposed) return;
    const runs = this.watch.unseen;
    const count = runs > 99 ? "99+" : runs ? String(runs) : "";
    const { unseen = "", ...others } = this.title.dataset;
    if (count !== unseen) this.title.dataset = count ? { ...others, unseen: count } : others;
    this.started ||= this.isVisible;
    if (!this.started) return;
    render(
      <Frame
        {...this.options}
        watch={this.watch}
        managing={this.managing}
        manage={(managing) => this.manage(managing)}
        pin={(project) => this.pin(project)}
      />,
      this.node,
    );
  }
}
