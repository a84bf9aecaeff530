import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { type Ask, useLoaded } from "../../panel/context";
import type { Host, MenuItem } from "../../panel/host";
import { mount } from "../../panel/mount";
import { useDark } from "../../panel/theme";
import { Projects } from "./Projects";
import type { Place, ProjectEntry, Server } from "./server";
import type { Watch } from "./watch";

const LIST_MS = 2000;

export interface Props {
  server: Server;
  watch: Watch;
  managing: boolean;
  manage(managing: boolean): void;
  pin(project: string | null): void;
  /** Absent where there is no main area to open in, or the view is already there. */
  widen?: () => void;
  cardMenu(place: Place, id: string): MenuItem[];
}

function Cards({ host, hidden }: { host: Host; hidden: boolean }) {
  const ref = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => mount(ref.current as HTMLElement, host), [host]);
  return <div ref={ref} class="mw-lab-cards" hidden={hidden} />;
}

function makeHost({ server, watch, cardMenu }: Props): Host {
  // The panel's requests must stay with its project while the watch is moving to another.
  const { project } = watch;
  let place = watch.settled;
  const where = () => {
    if (watch.project === project) place = watch.settled;
    return place;
  };
  return {
    layout: "fill",
    request: (request) => server.post("panel", { ...where(), request }),
    plotly: () => server.plotly(),
    subscribe: (listener) => watch.subscribe(listener),
    onTrouble: (listener) => watch.onTrouble(listener),
    cardMenu: (id) => cardMenu(where(), id),
    slowHint: "Waiting for the Jupyter server…",
  };
}

/** The project picker, above either the panel or the list of projects. */
export function Frame(props: Props) {
  const { server, watch, managing, manage, pin, widen } = props;
  const root = useRef<HTMLDivElement>(null);
  const dark = useDark(root);
  const host = useMemo(() => makeHost(props), [watch.project]);
  const [stamp, setStamp] = useState({});
  const reload = () => setStamp({});
  const listed = useLoaded(
    () => server.result<{ projects: ProjectEntry[] }>("projects", {}),
    [stamp, managing, watch.error],
  );
  useEffect(() => {
    const timer =
      managing && setInterval(() => root.current?.checkVisibility() && reload(), LIST_MS);
    return () => clearInterval(timer || undefined);
  }, [managing]);
  const ask: Ask = (request) => server.result("manage", { path: watch.place.path, request });
  const pinned = watch.place.project;
  const all = listed.result?.projects ?? [];
  useEffect(() => {
    // It was purged, or attached to another folder.
    if (pinned && listed.result && !all.some(({ id }) => id === pinned)) pin(null);
  }, [listed.result]);
  const choices = all.filter(({ id, trashed }) => !trashed || id === pinned);
  const isUnique = (name: string) => choices.filter((it) => it.name === name).length === 1;

  return (
    <div ref={root} class="mw-lab-frame">
      <div class="mw-panel mw-lab-bar" style={{ colorScheme: dark ? "dark" : "light" }}>
        <div class="mw-row">
          <select
            aria-label="Project"
            value={pinned ?? ""}
            onPointerEnter={reload}
            onFocus={reload}
            onChange={(event) => pin(event.currentTarget.value || null)}
          >
            <option value="">Follow the open folder</option>
            {choices.map(({ id, name, place }) => (
              <option key={id} value={id}>
                {isUnique(name) ? name : `${name} (${place})`}
              </option>
            ))}
          </select>
          <button type="button" class="mw-button" onClick={() => manage(!managing)}>
            {managing ? "Cards" : "Projects"}
          </button>
          {widen && (
            <button
              type="button"
              class="mw-button mw-lab-widen"
              title="Open in the main area"
              aria-label="Open in the main area"
              onClick={widen}
            />
          )}
        </div>
        {watch.error && !managing && !watch.project && (
          <p class="mw-error" role="alert">
            {watch.error}
          </p>
        )}
      </div>
      {managing && <Projects {...{ host, dark, listed, ask, reload }} open={pin} />}
      {watch.project && <Cards key={watch.project} host={host} hidden={managing} />}
    </div>
  );
}
