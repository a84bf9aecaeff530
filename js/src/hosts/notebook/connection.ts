/** Whether a widget's kernel can still be reached, in a notebook or behind a served page. */
import type { Kernel } from "@jupyterlab/services";

type Connection = Kernel.IKernelConnection;
/** Told why the panel is not live, or `null` when it is again. */
type Listener = (trouble: string | null) => void;

const PROBE_MS = 4000;
const ENDED = "The kernel has restarted or stopped, so this no longer updates. Run its cell again.";
const UNREACHABLE = "Disconnected from the kernel. This does not update until it is back.";
const OFFLINE = "Disconnected: these numbers may be out of date. Trying to reconnect…";
const NEW_LINK = "Disconnected: the report was started again, and needs its new link.";

export function followKernel(kernel: Connection, tell: Listener): () => void {
  let ended = false;
  const end = () => {
    ended = true;
    tell(ENDED);
  };
  const onStatus = (_: unknown, status: string) =>
    ["starting", "restarting", "autorestarting", "terminating", "dead"].includes(status) && end();
  const onConnection = (_: unknown, status: string) =>
    ended || tell(status === "connected" ? null : UNREACHABLE);
  kernel.statusChanged.connect(onStatus);
  kernel.connectionStatusChanged.connect(onConnection);
  kernel.disposed.connect(end);
  return () => {
    kernel.statusChanged.disconnect(onStatus);
    kernel.connectionStatusChanged.disconnect(onConnection);
    kernel.disposed.disconnect(end);
  };
}

async function statusOf(url: string, method: string): Promise<number> {
  const signal = AbortSignal.timeout(2 * PROBE_MS);
  const reply = await fetch(url, { method, signal, cache: "no-store" }).catch(() => null);
  return reply?.status ?? 0;
}

/** marimo gives a widget no kernel to follow, so its server is asked whether it is there. */
export function followPage(tell: Listener): () => void {
  let wasAway = false;
  const timer = setInterval(async () => {
    const status = await statusOf(location.href, "HEAD");
    const isAway = !status || status >= 500;
    if (isAway !== wasAway) tell(isAway ? UNREACHABLE : null);
    wasAway = isAway;
  }, PROBE_MS);
  return () => clearInterval(timer);
}

/**
 * Nobody can run a served page's cell again, so it reloads when its kernel is gone. It asks the
 * server all the time, since a socket whose packets are lost never says so.
 */
export function followServer(kernel: Connection, tell: Listener): () => void {
  let [trouble, hasEnded, stopped] = [null as string | null, false, false];
  const say = (now: string | null) => {
    if (now !== trouble) tell(now);
    trouble = now;
  };
  const probe = async () => {
    const status = await statusOf(
      `${kernel.serverSettings.baseUrl}api/kernels/${kernel.id}`,
      "GET",
    );
    if (status === 200 && !hasEnded) {
      if (trouble || kernel.connectionStatus !== "connected") kernel.reconnect().catch(() => {});
      else say(null);
    } else {
      const page = status && (await statusOf(location.href, "HEAD"));
      say(page === 403 ? NEW_LINK : OFFLINE);
      if (page === 200 || page === 405) return location.reload(); // Plain Voila has no HEAD.
    }
    if (!stopped) setTimeout(probe, PROBE_MS);
  };
  const stop = followKernel(kernel, (why) => {
    hasEnded ||= why === ENDED;
    say(why && (trouble ?? OFFLINE));
  });
  setTimeout(probe, PROBE_MS);
  return () => {
    stopped = true;
    stop();
  };
}
