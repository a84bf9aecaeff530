import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { useLoaded, useServices } from "./context";
import type { RunView } from "./protocol";

interface Shown {
  id: string;
  run: RunView;
  onCard: boolean;
}

/** The run that the blocks below belong to. */
export const RunContext = createContext<Shown | null>(null);

/** A part of that run which is fetched when it is wanted, and again when the run changes. */
export function useSection(key: string, wanted = true) {
  const { ask } = useServices();
  const { id, run, onCard } = useContext(RunContext) as Shown;
  const request = { type: "section", id, run_id: run.run_id, key, on_card: onCard } as const;
  return useLoaded(async () => (wanted ? (await ask(request)).blocks : undefined), [run, wanted]);
}
