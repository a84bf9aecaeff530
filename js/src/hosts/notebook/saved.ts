import type { JupyterFrontEndPlugin } from "@jupyterlab/application";
import type { CodeCell } from "@jupyterlab/cells";
import { INotebookTracker, type NotebookPanel } from "@jupyterlab/notebook";
import { type Bundle, latest } from "./latest";

const VIEW = "application/vnd.jupyter.widget-view+json";

interface SavedOutput {
  data?: Partial<Bundle> & { [VIEW]?: { model_id: string } };
  metadata?: object;
}

/** What the panels in an output show now: its own widget, or those in a box such as `HBox`. */
function shownIn(output: SavedOutput, row: HTMLElement | undefined): Bundle[] {
  const inside = [...(row?.querySelectorAll<HTMLElement>("[data-measure-widget]") ?? [])];
  const ids = [output.data?.[VIEW]?.model_id, ...inside.map((it) => it.dataset.measureWidget)];
  return [...new Set(ids)].flatMap((id) => latest.get(id ?? "") ?? []);
}

/**
 * Has the notebook save its panels as they are by then. Changing an output itself would draw its
 * widget anew, so only what is written out is changed.
 */
function saveAsShown(notebook: NotebookPanel): void {
  const { model } = notebook.context;
  const asFiled = model.toJSON.bind(model);
  model.toJSON = () => {
    const saved = asFiled() as unknown as { cells: { outputs?: SavedOutput[] }[] };
    saved.cells.forEach((cell, at) => {
      const rows = (notebook.content?.widgets[at] as CodeCell | undefined)?.outputArea?.widgets;
      cell.outputs &&= cell.outputs.map((output, index) => {
        const shown = output.data?.[VIEW] ? shownIn(output, rows?.[index]?.node) : [];
        if (!shown.length) return output;
        const html = shown.map((it) => it["text/html"]).join("");
        const plain = shown.map((it) => it["text/plain"]).join("\n\n");
        const data = { ...output.data, "text/html": html, "text/plain": plain };
        return { ...output, data, metadata: { ...output.metadata, measure_widget: true } };
      });
    });
    return saved as unknown as ReturnType<typeof asFiled>;
  };
}

/** Shows an output's saved HTML in place of its widget, until that widget turns out to be live. */
function showSaved(notebook: NotebookPanel, cell: CodeCell, index: number): void {
  const output = cell.model.outputs.get(index);
  const row = cell.outputArea.widgets[index]?.node;
  const widget = row?.querySelector<HTMLElement>(".jp-OutputArea-output");
  // An untrusted notebook shows the HTML already.
  if (!output.metadata.measure_widget || !output.trusted || !widget) return;
  if (widget.querySelector(".mw-panel")) return;

  const { rendermime } = notebook.content;
  const saved = rendermime.createRenderer("text/html");
  saved.addClass("jp-OutputArea-output");
  saved.renderModel(rendermime.createModel({ data: output.data, trusted: true }));
  widget.style.display = "none";
  widget.after(saved.node);

  const observer = new MutationObserver(() => {
    if (!widget.querySelector(".mw-panel")) return;
    observer.disconnect();
    widget.style.display = "";
    saved.node.remove();
    saved.dispose();
  });
  observer.observe(widget, { childList: true, subtree: true });
}

/** For a widget whose kernel is gone, JupyterLab shows only an error, whatever else was saved. */
export const savedCards: JupyterFrontEndPlugin<void> = {
  id: "measure-widget:saved-cards",
  description: "Saves a notebook's cards as they are, and shows them when their kernel is gone.",
  autoStart: true,
  requires: [INotebookTracker],
  activate(_app, notebooks: INotebookTracker) {
    notebooks.widgetAdded.connect(async (_, notebook) => {
      await notebook.context.ready;
      saveAsShown(notebook);
      for (const cell of notebook.content.widgets) {
        if (cell.model.type !== "code") continue;
        const code = cell as CodeCell;
        for (let index = 0; index < code.model.outputs.length; index++) {
          showSaved(notebook, code, index);
        }
      }
    });
  },
};
