import { useEffect, useState } from "preact/hooks";
import { useServices } from "./context";

/** Draws the component again at this interval, and gives the time. */
function useNow(interval: number): number {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick((count) => count + 1), interval);
    return () => clearInterval(timer);
  }, [interval]);
  return Date.now();
}

/** The time, kept to within 20 s. It is read again as soon as one of `moments` has passed. */
export function useClock(moments: string[]): number {
  const [, tick] = useState({});
  const now = Date.now();
  const ahead = moments.map((moment) => Date.parse(moment) - now).filter((wait) => wait > 0);
  useEffect(() => {
    const timer = setTimeout(() => tick({}), Math.min(20_000, ...ahead));
    return () => clearTimeout(timer);
  });
  return now;
}

const day = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });

/** As dialogs, trends and exports write a run's time. */
export const exact = (time: number) =>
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
  const { printing } = useServices();
  return (
    <time dateTime={at} title={exact(time)}>
      {now && !printing ? ago(time, now) : exact(time)}
    </time>
  );
}

export function Stopwatch({ since }: { since: string }) {
  const seconds = Math.max(0, Math.floor((useNow(1000) - Date.parse(since)) / 1000));
  return <>{`${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`}</>;
}
