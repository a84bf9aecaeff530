import { useErrorBoundary, useRef, useState } from "preact/hooks";
import { Phrase } from "./Blocks";
import { messageOf, useServices } from "./context";
import { History } from "./History";
import type { MenuItem } from "./host";
import { hashOf } from "./links";
import { Menu, useActionItems } from "./Menu";
import type { Activity, CardView, RunView } from "./protocol";
import { RunBody } from "./RunBody";
import { saveChart } from "./save";
import { Stopwatch, Time, useClock } from "./Time";
import { useNear } from "./visibility";

interface Props {
  card: CardView;
  canSend: boolean;
  activity?: Activity;
  schedule?: Activity;
  /** The branch that the reader has chosen, which a link to the card keeps. */
  branch: string | null;
  /** A link has led to it. */
  meant: boolean;
}

function RerunButton({ card, canSend, activity }: Props) {
  const { act, offline } = useServices();
  const [sending, setSending] = useState(false);
  const since = offline ? null : activity?.since;
  async function onClick() {
    if (sending || since) return;
    setSending(true);
    await act({ name: canSend ? "rerun" : "prompt", id: card.id, args: {} });
    setSending(false);
  }
  return (
    <button
      type="button"
      class={`mw-button ${canSend && !since ? "mw-rerun" : ""}`}
      aria-disabled={sending || offline || Boolean(since)}
      onClick={onClick}
    >
      {since ? "Waiting for agent… " : canSend ? "Re-run" : "Copy prompt"}
      {since && <Stopwatch since={since} />}
    </button>
  );
}

function Confirm({ card, canSend }: Props) {
  const { act } = useServices();
  const ask = () => act({ name: canSend ? "rerun" : "prompt", id: card.id, args: { confirm: "" } });
  return (
    <div class="mw-row mw-activity">
      <span>{card.unsettled}</span>
      <button type="button" class="mw-button" onClick={ask}>
        Confirm
      </button>
    </div>
  );
}

function CardMenu({ card, link }: { card: CardView; link: string }) {
  const { host, show } = useServices();
  const copy = (label: string, text: string): MenuItem => ({
    label,
    run: () => show({ clipboard: text, notice: "Copied." }),
  });
  const own = card.latest ? [copy("Copy claim", card.latest.claim)] : [];
  if (host.layout === "page") {
    own.push(copy("Copy link", new URL(link, location.href).href));
  }
  const figure = card.latest?.blocks.find((block) => block.kind === "figure");
  if (figure) {
    for (const format of ["PNG", "SVG"]) {
      own.push({
        label: `Save chart as ${format}`,
        run: () => saveChart(host, card, figure, format),
      });
    }
  }
  const actions = useActionItems(card.actions);
  const items = () => [...own, ...(host.cardMenu?.(card.id) ?? []), ...actions];
  return <Menu label="More actions" items={items} />;
}

function Meta({ card, run }: { card: CardView; run: RunView }) {
  const now = useClock(card.stale_at ? [card.stale_at] : []);
  return (
    <p class="mw-muted mw-small mw-dotted">
      <span>
        updated <Time at={run.measured_at} now={now} />
      </span>
      {run.meta.map((text) => (
        <bdi>{text}</bdi>
      ))}
      {card.stale_at && Date.parse(card.stale_at) <= now && <b class="mw-warn">stale</b>}
    </p>
  );
}

function Progress({ activity }: { activity: Activity }) {
  const { act, offline } = useServices();
  if (offline && activity.since) return null;
  return (
    <div class={`mw-row mw-activity mw-${activity.status.tone}`}>
      <Phrase text={activity.status} />
      {activity.actions.map((action) => (
        <button type="button" class="mw-link" onClick={() => act(action)}>
          {action.label}
        </button>
      ))}
    </div>
  );
}

function Body(props: Props & { plain: boolean }) {
  const { card, activity, schedule } = props;
  const [error] = useErrorBoundary();
  const run = card.latest;
  if (!run || error) {
    const reason = card.error ?? messageOf(error);
    return <p class="mw-error">This card could not be shown: {reason}</p>;
  }
  const history = {
    key: "runs",
    label: `${card.run_count} runs`,
    content: <History card={card} />,
  };
  return (
    <>
      <Meta card={card} run={run} />
      <div aria-live="polite">
        {activity ? <Progress activity={activity} /> : run.failure && <Phrase text={run.failure} />}
      </div>
      {card.unsettled && card.rerunnable && !activity?.since && <Confirm {...props} />}
      {card.question && (
        <p dir="auto" class="mw-text mw-muted">
          {card.question}
        </p>
      )}
      <p dir="auto" class="mw-text mw-claim">
        {run.claim}
      </p>
      <RunBody
        id={card.id}
        run={run}
        onCard
        history={card.run_count > 1 ? history : undefined}
        notes={schedule && !schedule.actions.length ? [schedule.status] : []}
        plain={props.plain}
      />
      {schedule && schedule.actions.length > 0 && <Progress activity={schedule} />}
    </>
  );
}

/**
 * In a long list, a card far from the screen keeps only its title and height, unless the reader
 * has used it and would lose what they opened.
 */
export function Card({ crowded, ...props }: Props & { crowded: boolean }) {
  const { card, branch, meant } = props;
  const { host, printing } = useServices();
  const link = hashOf({ id: card.id, branch, search: "" });
  const ref = useRef<HTMLElement>(null);
  const height = useRef<number | undefined>(undefined);
  const near = useNear(ref, 1500, true);
  const hollow = crowded && !near && !printing && !ref.current?.hasAttribute("data-used");
  height.current = hollow ? (height.current ?? ref.current?.offsetHeight) : undefined;
  const use = () => ref.current?.setAttribute("data-used", String(performance.now()));

  return (
    <article
      ref={ref}
      class="mw-card mw-stack"
      data-measurement-id={card.id}
      aria-label={card.title}
      aria-current={meant ? "location" : undefined}
      tabIndex={-1}
      style={{ height: height.current ? `${height.current}px` : "" }}
      onPointerDownCapture={use}
      onFocusCapture={use}
    >
      <div class="mw-row mw-title">
        <h3 dir="auto">{host.layout === "page" ? <a href={link}>{card.title}</a> : card.title}</h3>
        {!hollow && card.rerunnable && <RerunButton {...props} />}
        {!hollow && <CardMenu card={card} link={link} />}
      </div>
      {!hollow && <Body {...props} plain={crowded && printing} />}
    </article>
  );
}
