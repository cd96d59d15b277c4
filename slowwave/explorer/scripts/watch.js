// Runs in every frame before the application does, and tells when the page has come to rest.
const later = window.setTimeout.bind(window);
const cancel = window.clearTimeout.bind(window);
const timers = new Set();
const listening = new WeakSet();
let changes = 0,
  depth = 0,
  leftAt = -Infinity;

// A short timer is work still to come. One that keeps renewing itself is a clock or a poll.
window.setTimeout = (work, delay, ...rest) => {
  if (typeof work !== "function") return later(work, delay, ...rest);
  const level = depth + 1;
  const id = later(() => {
    timers.delete(id);
    depth = level;
    try {
      work.apply(window, rest);
    } finally {
      depth = 0;
    }
  }, delay);
  if (!(delay > 1500) && level <= 2) timers.add(id);
  return id;
};
window.clearTimeout = id => {
  timers.delete(id);
  cancel(id);
};

const listen = EventTarget.prototype.addEventListener;
EventTarget.prototype.addEventListener = function (type, ...rest) {
  if (this instanceof Element && /^(click|mousedown|mouseenter|mouseover|pointerdown)$/.test(type)) listening.add(this);
  return listen.call(this ?? window, type, ...rest);
};
listen.call(window, "beforeunload", () => {
  leftAt = performance.now();
});
new MutationObserver(() => changes++).observe(document, { subtree: true, childList: true, attributes: true });

// The guard cannot see inside these channels.
for (const name of ["WebTransport", "WebSocketStream", "RTCPeerConnection", "webkitRTCPeerConnection"])
  delete window[name];
// Nor does it see a worker's WebSocket, so a worker is given nothing to run.
const idle = URL.createObjectURL(new Blob([], { type: "text/javascript" }));
for (const name of ["Worker", "SharedWorker"].filter(name => window[name])) {
  window[name] = class extends window[name] {
    constructor() {
      super(idle);
    }
  };
}
window.print = () => {};

const startingWith = (cues, then = "(?![a-z])", flags = "i") => new RegExp(`^\\s*(${cues.join("|")})${then}`, flags);
const LOADING = startingWith(CUES.loading, "[.…\\s]*$", "im");
const SPINNERS = "[aria-busy=true], [class*=spinner], [class*=skeleton], [class~=loading], [class*=-spinning]";
const waiting = () =>
  [...document.querySelectorAll(SPINNERS)].some(shown) || LOADING.test(document.body?.innerText ?? "");
const moving = () =>
  document.getAnimations().some(a => a.playState === "running" && a.effect?.getComputedTiming().endTime < 1500);

// Counted in turns of the event loop rather than in time, so that it holds on a starved machine.
async function rest() {
  const before = changes;
  let pending = false;
  for (let turn = 0; turn < 3; turn++) {
    await new Promise(done => later(done, 30));
    pending ||= timers.size > 0;
  }
  if (document.readyState === "loading" || performance.now() - leftAt < 1000) return "loading";
  if (pending || changes !== before || moving()) return "changing";
  return waiting() ? "waiting" : "still";
}
