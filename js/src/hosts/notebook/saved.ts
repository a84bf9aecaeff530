import type { JupyterFrontEndPlugin } from "@jupyterlab/application";
import type { CodeCell } from "@jupyterlab/cells";
import { INotebookTracker, type NotebookPanel } from "@jupyterlab/notebook";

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
  description: "Shows the cards saved in a notebook when their kernel is gone.",
  autoStart: true,
  requires: [INotebookTracker],
  activate(_app, notebooks: INotebookTracker) {
    notebooks.widgetAdded.connect(async (_, notebook) => {
      await notebook.context.ready;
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
