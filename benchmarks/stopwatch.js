// Times things inside the page, so that the browser driver's own delays are not counted.
const clock = () => (performance.timeOrigin + performance.now()) / 1000;
const frame = () => new Promise(requestAnimationFrame);

window.stopwatch = {
  input: 0,
  received: 0,

  // Resolves to the time at which a frame with `count` matches has been painted; 0 means none.
  async until(selector, count = 1, text = "") {
    const deadline = clock() + 60;
    for (await frame(); ; await frame()) {
      const matches = [...document.querySelectorAll(selector)];
      const found = matches.filter((it) => !text || it.textContent.includes(text)).length;
      if (count ? found >= count : !found) break;
      if (clock() > deadline) throw new Error(`Found ${found} of ${selector}, not ${count}`);
    }
    // The first task after the frame, ahead of the page's timers.
    return scheduler.postTask(clock, { priority: "user-blocking" });
  },
};

for (const type of ["click", "input", "keydown"]) {
  addEventListener(type, () => (stopwatch.input = clock()), true);
}

window.WebSocket = class extends WebSocket {
  constructor(...args) {
    super(...args);
    this.addEventListener("message", ({ data }) => {
      stopwatch.received += data.byteLength ?? data.size ?? data.length;
    });
  }
};
