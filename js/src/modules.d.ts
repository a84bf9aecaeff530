declare module "*.css" {
  const text: string;
  export default text;
}

declare module "plotly.js-basic-dist-min" {
  const Plotly: import("./panel/plot").Plotly;
  export default Plotly;
}
