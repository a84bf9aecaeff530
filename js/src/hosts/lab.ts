/** The sidebar of JupyterLab and Notebook. */
import {
  ILabShell,
  ILayoutRestorer,
  type JupyterFrontEnd,
  type JupyterFrontEndPlugin,
} from "@jupyterlab/application";
import { ICommandPalette, WidgetTracker } from "@jupyterlab/apputils";
import { PathExt } from "@jupyterlab/coreutils";
import { IDefaultFileBrowser } from "@jupyterlab/filebrowser";
import { INotebookTracker, NotebookActions, type NotebookPanel } from "@jupyterlab/notebook";
import { IStateDB } from "@jupyterlab/statedb";
import { LabIcon } from "@jupyterlab/ui-components";
import panelCss from "../panel/panel.css";
import { follow } from "./lab/follow";
import css from "./lab/lab.css";
import { type Place, Server } from "./lab/server";
import { MeasurementsView } from "./lab/view";
import { savedCards } from "./notebook/saved";

const TITLE = "Measurements";
const PINNED = "measure-widget:pinned";
const OPEN_MAIN = "measure-widget:open-main";

const icon = new LabIcon({
  name: "measure-widget:icon",
  svgstr:
    '<svg xmlns="http://www.w3.org/2000/svg" width="16" viewBox="0 0 24 24">' +
    '<path class="jp-icon3" fill="#616161" ' +
    'd="M3 20h18v2H3zM4 12h4v6H4zM10 3h4v15h-4zM16 8h4v10h-4z"/></svg>',
});

async function insertCard(server: Server, place: Place, id: string, notebook: NotebookPanel) {
  const body = { ...place, id, notebook_folder: PathExt.dirname(notebook.context.localPath) };
  const source = await server.result<string>("cell", body);
  const { content, sessionContext } = notebook;
  NotebookActions.insertBelow(content);
  NotebookActions.changeCellType(content, "code");
  content.activeCell?.model.sharedModel.setSource(source);
  if (sessionContext.session?.kernel) void NotebookActions.run(content, sessionContext);
}

function activate(
  app: JupyterFrontEnd,
  labShell: ILabShell | null,
  restorer: ILayoutRestorer | null,
  state: IStateDB | null,
  palette: ICommandPalette | null,
  browser: IDefaultFileBrowser | null,
  notebooks: INotebookTracker | null,
): void {
  // Voila loads every extension, but has no sidebar and none of our routes.
  if (document.body.dataset.voila) return;
  // The picker uses the panel's styles, even when there is no project for a panel to show.
  const style = Object.assign(document.createElement("style"), { textContent: panelCss + css });
  document.head.append(style);
  const { serverSettings, events } = app.serviceManager;
  const server = new Server(serverSettings);
  const tracker = new WidgetTracker<MeasurementsView>({ namespace: "measure-widget" });

  function cardMenu(place: Place, id: string) {
    const open = notebooks?.filter(() => true) ?? [];
    const last = notebooks?.currentWidget;
    const notebook =
      open.find((it) => it === app.shell.currentWidget) ??
      (last?.isVisible || app.shell.currentWidget === tracker.currentWidget ? last : undefined) ??
      open.find((it) => it.isVisible);
    if (!notebook) return [];
    const run = async () => {
      await insertCard(server, place, id, notebook);
      app.shell.activateById(notebook.id);
    };
    return [{ label: "Insert into the notebook", run }];
  }

  const sidebar = new MeasurementsView({
    ...{ server, events, cardMenu },
    place: { path: "", project: null },
    pinned: () => void state?.save(PINNED, sidebar.watch.place.project),
    widen: labShell ? () => void app.commands.execute(OPEN_MAIN) : undefined,
  });
  sidebar.id = "measure-widget-sidebar";
  sidebar.title.icon = icon;
  sidebar.title.caption = TITLE;
  app.shell.add(sidebar, "right", { rank: 50 });
  restorer?.add(sidebar, sidebar.id);
  state?.fetch(PINNED).then((id) => typeof id === "string" && sidebar.watch.move({ project: id }));
  follow(app, browser, (path) => {
    sidebar.watch.move({ path });
    tracker.forEach((view) => {
      view.watch.move({ path });
    });
  });

  async function openMain(pinned: unknown) {
    let view = tracker.currentWidget;
    if (!view) {
      const project = pinned === undefined ? sidebar.watch.place.project : (pinned as string);
      const opened: MeasurementsView = new MeasurementsView({
        ...{ server, events, cardMenu },
        place: { path: sidebar.watch.place.path, project },
        pinned: () => void tracker.save(opened),
      });
      view = opened;
      view.id = "measure-widget-main";
      Object.assign(view.title, { icon, label: TITLE, closable: true });
      app.shell.add(view, "main");
      await tracker.add(view);
    } else if (pinned === undefined) view.pin(sidebar.watch.place.project);
    app.shell.activateById(view.id);
  }

  function showSidebar(managing: boolean) {
    sidebar.manage(managing);
    if (!sidebar.isVisible) app.shell.activateById(sidebar.id);
  }

  function addCommand(command: string, label: string, run: (project: unknown) => unknown) {
    app.commands.addCommand(command, { label, execute: (args) => run(args.project) });
    palette?.addItem({ command, category: TITLE });
  }

  addCommand("measure-widget:show", "Show Measurements", () => showSidebar(false));
  addCommand("measure-widget:projects", "Manage Measurement Projects", () => showSidebar(true));
  if (labShell) {
    addCommand(OPEN_MAIN, "Open Measurements in the Main Area", openMain);
    restorer?.restore(tracker, {
      command: OPEN_MAIN,
      args: (view) => ({ project: view.watch.place.project }),
      name: (view) => view.id,
    });
  }
}

const plugin: JupyterFrontEndPlugin<void> = {
  id: "measure-widget:sidebar",
  description: "Shows a project's measurements beside your work.",
  autoStart: true,
  optional: [
    ILabShell,
    ILayoutRestorer,
    IStateDB,
    ICommandPalette,
    IDefaultFileBrowser,
    INotebookTracker,
  ],
  activate,
};

export default [plugin, savedCards];
