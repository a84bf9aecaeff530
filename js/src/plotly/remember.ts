export const previous = Object.getOwnPropertyDescriptor(window, "Plotly");
