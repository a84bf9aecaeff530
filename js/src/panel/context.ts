import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import type { Host, Request } from "./host";
import type { Action, Outcome, Results } from "./protocol";

export type Ask = <R extends Request>(request: R) => Promise<Results[R["type"]]>;

export interface Services {
  host: Host;
  ask: Ask;
  dark: boolean;
  printing: boolean;
  /** Nothing is known of what has happened since the connection was lost. */
  offline: boolean;
  /** Sends an action and shows its outcome, or its error. */
  act(action: Pick<Action, "name" | "id" | "args">): Promise<void>;
  show(outcome: Partial<Outcome>): Promise<void>;
}

export const ServicesContext = createContext<Services | null>(null);

export const useServices = () => useContext(ServicesContext) as Services;

export const messageOf = (error: unknown) =>
  error instanceof Error ? error.message : String(error);

/** The result of `load`. The previous result stays while a new one is on its way. */
export function useLoaded<T>(load: () => Promise<T>, inputs: unknown[]) {
  const [state, setState] = useState<{ result?: T; error?: string }>({});
  useEffect(() => {
    let current = true;
    load().then(
      (result) => current && setState({ result }),
      (error) => current && setState({ error: messageOf(error) }),
    );
    return () => {
      current = false;
    };
  }, inputs);
  return state;
}
