import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Blocks } from "./Blocks";
import { messageOf } from "./context";
import type { Action, Dialog, Input } from "./protocol";

function Field({ input }: { input: Input }) {
  const { name, label, value, choices, required } = input;
  if (!choices.length) {
    return (
      <label class="mw-field">
        {label}
        <input
          type="text"
          name={name}
          defaultValue={value}
          required={required}
          autocomplete="off"
        />
      </label>
    );
  }
  return (
    <fieldset>
      <legend>{label}</legend>
      {choices.map((choice) => (
        <label class="mw-choice">
          <input
            type="radio"
            name={name}
            value={choice.value}
            defaultChecked={choice.value === value}
            required={required}
          />
          <bdi>{choice.label}</bdi>
        </label>
      ))}
    </fieldset>
  );
}

interface Props {
  dialog: Dialog;
  submit(action: Action): Promise<void>;
  close(): void;
}

/** A modal question from the backend. Its inputs become the arguments of the chosen action. */
export function Prompt({ dialog, submit, close }: Props) {
  const ref = useRef<HTMLDialogElement>(null);
  const [error, setError] = useState<string | null>(null);
  const [busy, setBusy] = useState(false);
  useLayoutEffect(() => {
    const element = ref.current;
    element?.showModal();
    // Enter, still held from the button that opened this, must not approve or delete anything.
    element?.querySelector<HTMLElement>("input, .mw-cancel")?.focus({ preventScroll: true });
    return () => element?.close();
  }, []);

  async function onSubmit(event: SubmitEvent) {
    event.preventDefault();
    const action = dialog.actions[Number((event.submitter as HTMLButtonElement).value)];
    if (!action || busy) return;
    const typed = Object.fromEntries(new FormData(event.target as HTMLFormElement));
    setBusy(true);
    await submit({ ...action, args: { ...action.args, ...(typed as Action["args"]) } }).catch(
      (error) => setError(messageOf(error)),
    );
    setBusy(false);
  }

  return (
    <dialog ref={ref} aria-label={dialog.title} onClose={close}>
      <form class="mw-stack" onSubmit={onSubmit}>
        <h3 dir="auto">{dialog.title}</h3>
        <Blocks blocks={dialog.blocks} />
        {dialog.inputs.map((input) => (
          <Field input={input} />
        ))}
        {error && (
          <p class="mw-error" role="alert">
            {error}
          </p>
        )}
        <div class="mw-buttons">
          <button type="button" class="mw-button mw-cancel" onClick={close}>
            {dialog.actions.length ? "Cancel" : "Close"}
          </button>
          {dialog.actions.map(({ label, danger }, index) => (
            <button
              type="submit"
              value={index}
              formNoValidate={danger}
              class={`mw-button ${danger ? "mw-bad" : "mw-primary"}`}
              aria-disabled={busy}
            >
              {label}
            </button>
          ))}
        </div>
      </form>
    </dialog>
  );
}
