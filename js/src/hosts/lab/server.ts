/** The routes of hosts/lab/handlers.py. */
import { URLExt } from "@jupyterlab/coreutils";
import { ServerConnection } from "@jupyterlab/services";
import type { Action, Text } from "../../panel/protocol";

/** Where the user is in Jupyter, and the project that they pinned, if any. */
export interface Place {
  path: string;
  project: string | null;
}

export interface ProjectEntry {
  id: string;
  name: string;
  place: string | null;
  facts: Text[];
  trashed: boolean;
  actions: Action[];
}

type Reply<T> = { result: T } | { error: string };

export class Server {
  constructor(private settings: ServerConnection.ISettings) {}

  async post<T>(route: string, body: object): Promise<Reply<T>> {
    return (await this.fetch(route, { method: "POST", body: JSON.stringify(body) })).json();
  }

  async result<T>(route: string, body: object): Promise<T> {
    const reply = await this.post<T>(route, body);
    if ("error" in reply) throw new Error(reply.error);
    return reply.result;
  }

  async plotly(): Promise<Blob> {
    return (await this.fetch("plotly", {})).blob();
  }

  private async fetch(route: string, init: RequestInit): Promise<Response> {
    const url = URLExt.join(this.settings.baseUrl, "measure-widget", route);
    const response = await ServerConnection.makeRequest(url, init, this.settings).catch(() => {
      throw new Error("The Jupyter server cannot be reached.");
    });
    if (response.ok) return response;
    const { message } = await response.json().catch(() => ({}));
    if (message) throw new Error(message);
    throw new Error(
      `The Jupyter server answered ${response.status}. ` +
        "If measure-widget was installed while it ran, start it again.",
    );
  }
}
