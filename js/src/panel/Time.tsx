import { useEffect, useState } from "preact/hooks";

/** Draws the component again at this interval, and gives the time. */
export function useNow(interval: number): number {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick((count) => count + 1), interval);
    return () => clearInterval(timer);
  }, [interval]);
  return Date.now();
}

const day = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });

/** As dialogs, trends and exports write a run's time. */
const exact = (time: number) =>
  `${new Date(time).toISOString().slice(0, 16).replace("T", " ")} UTC`;

function ago(time: number, now: number): string {
  const minutes = Math.floor((now - time) / 60_000);
  const days = Math.floor(minutes / 1440);
  if (minutes < -5 || days > 30) return day.format(time);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (days < 1) return `${Math.floor(minutes / 60)} h ago`;
  return days === 1 ? "1 day ago" : `${days} days ago`;
}

/** A time, relative to `now` if that is given. */
export function Time({ at, now }: { at: string; now?: number }) {
  const time = Date.parse(at);
  return (
    <time dateTime={at} title={exact(time)}>
      {now ? ago(time, now) : exact(time)}
    </time>
  );
}

export function Stopwatch({ since }: { since: string }) {
  const seconds = Math.max(0, Math.floor((useNow(1000) - Date.parse(since)) / 1000));
  return <>{`${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`}</>;
}
