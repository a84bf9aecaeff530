import type { InitializeProps } from "@anywidget/types";
import { loadPlotly } from "../panel/plot";

/** The widget that holds plotly.js. It arrives before any panel, and starts Plotly meanwhile. */
function initialize({ model }: InitializeProps<{ gzipped: DataView<ArrayBuffer> }>) {
  // A chart that needs plotly.js reports it if this fails.
  loadPlotly({ plotly: async () => model.get("gzipped") }).catch(() => {});
}

export default { initialize };
