import type { JupyterFrontEnd } from "@jupyterlab/application";
import { PathExt } from "@jupyterlab/coreutils";
import type { IDefaultFileBrowser } from "@jupyterlab/filebrowser";
import type { NotebookPanel } from "@jupyterlab/notebook";

type Context = NotebookPanel["context"];

/** Calls `moved` with the folder of the active document or the file browser, whichever changed. */
export function follow(
  app: JupyterFrontEnd,
  browser: IDefaultFileBrowser | null,
  moved: (path: string) => void,
): void {
  let context: Context | undefined;
  // A path on another drive, such as a bucket, is no folder of this server.
  const go = (path: string) => app.serviceManager.contents.driveName(path) || moved(path);
  const toDocument = () => context && go(PathExt.dirname(context.path));
  const onClosed = (closed: Context) =>
    (!context || context === closed) && go(browser?.model.path ?? "");
  const onWidget = () => {
    context?.pathChanged.disconnect(toDocument);
    context = (app.shell.currentWidget as { context?: Context } | null)?.context;
    if (typeof context?.path !== "string") context = undefined;
    context?.pathChanged.connect(toDocument);
    context?.disposed.connect(onClosed);
    toDocument();
  };
  app.restored.then(() => {
    go(browser?.model.path ?? "");
    onWidget();
    app.shell.currentChanged?.connect(onWidget);
    browser?.model.pathChanged.connect((model) => go(model.path));
  });
}
