import type { Event } from "@jupyterlab/services";
import { messageOf } from "../../panel/context";
import type { Place, Server } from "./server";

const EVENT = "urn:measure-widget:changed";
/** The server forgets a watch that is not renewed. Renewing also makes up for a lost event. */
const RENEW_MS = 15_000;
const RETRY_MS = 2000;
/** Under this and a project's id: how many runs it had when its view was last visible. */
const SEEN = "measure-widget:seen:";

interface State {
  project: string;
  version: string;
  runs: number | null;
}

/** Keeps one view told of which project it is on, and of changes to that project. */
export class Watch {
  /** The last place that the server answered for, and the id of the project there. */
  settled: Place;
  project: string | null = null;
  error: string | null = null;
  /** Runs filed since the view was last visible. */
  unseen = 0;
  onChange = () => {};
  private id = crypto.getRandomValues(new Uint32Array(2)).join();
  private listeners = new Set<() => void>();
  private troubled = new Set<(trouble: string | null) => void>();
  private visible = false;
  private last?: State;
  private timer?: number;
  private renewing = false;
  private outdated = false;
  private ended = false;

  constructor(
    private server: Server,
    private events: Event.IManager,
    public place: Place,
  ) {
    this.settled = place;
    events.stream.connect(this.onEvent, this);
    this.renew();
  }

  move(place: Partial<Place>): void {
    const moved = { ...this.place, ...place };
    if (moved.path === this.place.path && moved.project === this.place.project) return;
    this.place = moved;
    this.renew();
  }

  setVisible(visible: boolean): void {
    if (visible === this.visible) return;
    this.visible = visible;
    this.unseen = 0;
    if (this.project) localStorage.removeItem(SEEN + this.project);
    if (visible) this.notify();
    this.renew();
    this.onChange();
  }

  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  onTrouble(listener: (trouble: string | null) => void): () => void {
    this.troubled.add(listener);
    return () => this.troubled.delete(listener);
  }

  end(): void {
    this.ended = true;
    clearTimeout(this.timer);
    this.events.stream.disconnect(this.onEvent, this);
    this.server.post("unwatch", { view: this.id }).catch(() => {});
  }

  private onEvent(_: unknown, event: Event.Emission): void {
    if (event.schema_id !== EVENT || event.view !== this.id) return;
    if (this.visible) this.notify();
    else this.renew();
  }

  private notify(): void {
    for (const listener of this.listeners) listener();
  }

  private async renew(): Promise<void> {
    this.outdated = true;
    if (this.renewing) return;
    this.renewing = true;
    clearTimeout(this.timer);
    while (this.outdated && !this.ended) {
      this.outdated = false;
      const { place, error } = this;
      const body = { ...place, view: this.id, hidden: !this.visible };
      try {
        this.take(await this.server.result<State>("watch", body));
        const isRepinned = place.project !== this.settled.project;
        this.settled = place;
        if (isRepinned && this.visible) this.notify();
      } catch (failure) {
        // The cards of the place before must not pass for those of this one.
        if (place !== this.settled) this.project = null;
        this.error = messageOf(failure);
      }
      if (error !== this.error) for (const tell of this.troubled) tell(this.error);
      this.onChange();
    }
    this.renewing = false;
    const pause = this.error && this.visible ? RETRY_MS : RENEW_MS;
    if (!this.ended) this.timer = setTimeout(() => this.renew(), pause);
  }

  private take(state: State): void {
    const { last } = this;
    const isSame = state.project === last?.project;
    if (isSame && this.visible && state.version !== last.version) this.notify();
    if (this.visible) localStorage.removeItem(SEEN + state.project);
    else if (state.runs !== null) {
      // Fewer runs than were seen, as after a purge, start the count again.
      const seen = Math.min(
        Number(localStorage.getItem(SEEN + state.project) ?? state.runs),
        state.runs,
      );
      localStorage.setItem(SEEN + state.project, String(seen));
      this.unseen = state.runs - seen;
    } else if (!isSame) this.unseen = 0;
    this.last = state;
    this.project = state.project;
    this.error = null;
  }
}
