// biome-ignore-all assist/source/organizeImports: `remember` must run before plotly.js does.
import { previous } from "./remember";
import Plotly from "plotly.js-basic-dist-min";

// plotly.js assigns `window.Plotly`, which other outputs on the page may own.
if (previous) Object.defineProperty(window, "Plotly", previous);
else Reflect.deleteProperty(window, "Plotly");

export default Plotly;
