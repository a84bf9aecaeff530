/** What each live panel would save now. Widgets and the extension share no module, only the page. */
export type Bundle = { "text/html": string; "text/plain": string };

const page = globalThis as { measureWidgetLatest?: Map<string, Bundle> };
page.measureWidgetLatest ??= new Map();

/** By the widget's model id. */
export const latest = page.measureWidgetLatest;
