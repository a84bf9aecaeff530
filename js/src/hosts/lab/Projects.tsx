import { useMemo, useRef, useState } from "preact/hooks";
import { Pending, Phrase } from "../../panel/Blocks";
import { type Ask, ServicesContext } from "../../panel/context";
import { ALL } from "../../panel/feed";
import type { Host } from "../../panel/host";
import { useOutcomes } from "../../panel/outcomes";
import type { ProjectEntry } from "./server";

interface Props {
  host: Host;
  dark: boolean;
  listed: { result?: { projects: ProjectEntry[] }; error?: string };
  /** Sends one of a project's actions. */
  ask: Ask;
  reload(): void;
  open(id: string): void;
}

/** Every stored project, with the buttons that the server gives each. */
export function Projects({ host, dark, listed, ask, reload, open }: Props) {
  const root = useRef<HTMLElement>(null);
  const [feed] = useState({ query: ALL, notify: reload });
  const { act, show, overlay } = useOutcomes(ask, feed, root);
  const given = { host, ask, dark, act, show, printing: false, offline: false };
  const services = useMemo(() => given, Object.values(given));
  const projects = listed.result?.projects;
  return (
    <ServicesContext.Provider value={services}>
      <section
        ref={root}
        tabIndex={-1}
        class="mw-panel mw-fill"
        aria-label="Projects"
        style={{ colorScheme: dark ? "dark" : "light" }}
      >
        <h2>Projects</h2>
        {!projects && <Pending error={listed.error} />}
        {projects?.length === 0 && <p class="mw-muted">The store holds no project yet.</p>}
        <ul class="mw-list mw-stack mw-projects">
          {projects?.map((project) => (
            <li key={project.id} class="mw-card" aria-label={project.name}>
              <h3 dir="auto">{project.name}</h3>
              {project.place && <p class="mw-muted mw-small">{project.place}</p>}
              <p class="mw-small mw-dotted">
                {project.facts.map((fact) => (
                  <Phrase text={fact} />
                ))}
              </p>
              <div class="mw-buttons">
                {!project.trashed && (
                  <button type="button" class="mw-button" onClick={() => open(project.id)}>
                    Open
                  </button>
                )}
                {project.actions.map((action) => (
                  <button
                    type="button"
                    class={`mw-button ${action.danger ? "mw-bad" : ""}`}
                    onClick={() => act(action)}
                  >
                    {action.label}
                  </button>
                ))}
              </div>
            </li>
          ))}
        </ul>
        {overlay}
      </section>
    </ServicesContext.Provider>
  );
}
