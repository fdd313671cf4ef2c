// The browser keeps the clock, and has one message under way at a time. So however slow the kernel
// is, nothing queues up: the next message brings the latest sound, and says how late it is by then.

function render({ model, el }) {
  const ask = kernelLine(model);
  const meter = levelMeter();
  const listen = element("button", { textContent: "Listen to the microphone" });
  const replay = element("button", { textContent: "Replay", hidden: !model.get("replay_sound") });
  const stop = element("button", { textContent: "Stop", disabled: true });
  const status = element("div", { role: "status" });
  const player = element("audio", { src: model.get("replay_sound") });
  const canvas = element("canvas", { role: "img", ariaLabel: "The latest sound and its scores" });
  let release = null;
  let gone = false;

  function show(text, mood) {
    // Screen readers speak every change, so an unchanged text is left alone.
    if (status.textContent !== text) status.textContent = text;
    status.className = `banner ${mood}`;
  }

  // On a canvas, because an <img> makes each frame a resource that the browser may keep.
  async function paint() {
    const frame = await createImageBitmap(new Blob([model.get("frame")]));
    if (canvas.width !== frame.width) [canvas.width, canvas.height] = [frame.width, frame.height];
    canvas.getContext("2d").drawImage(frame, 0, 0);
    frame.close();
  }

  function halt() {
    release?.();
    release = null;
    meter.clear();
    stop.disabled = true;
  }

  // `next` waits until there is something to tell the kernel, and gives that.
  async function follow(opening, next) {
    stop.disabled = false;
    if (gone) return;
    const { run } = await ask(opening);
    try {
      while (release) {
        const [request, bytes] = await next();
        const late = setTimeout(() => show("Not listening: the kernel is busy.", "waiting"), 2000);
        const { ended } = await ask({ ...request, run }, bytes).finally(() => clearTimeout(late));
        showStatus();
        if (ended) halt();
      }
    } finally {
      halt();
    }
    await ask({ do: "stop", run });
  }

  async function followMicrophone() {
    const backlog = new Backlog();
    let position = 0;
    let wake = null;
    const microphone = await openMicrophone((samples) => {
      backlog.add(samples, model.get("backlog_seconds") * microphone.sampleRate);
      position += samples.length;
      meter.show(samples);
      wake?.();
    }, halt);
    release = () => {
      microphone.close();
      wake?.();
    };
    await follow({ do: "listen", rate: microphone.sampleRate }, async () => {
      if (!backlog.length) await new Promise((resolve) => (wake = resolve));
      return [{ do: "hear", position }, backlog.take().buffer];
    });
  }

  async function followReplay() {
    const start = performance.now();
    const seconds = () => (performance.now() - start) / 1000;
    release = () => player.pause();
    player.currentTime = 0;
    player.play().catch(() => {}); // The monitor works as well on a computer with no loudspeaker.
    await follow({ do: "replay" }, async () => {
      await pause(PIECE_SECONDS - (seconds() % PIECE_SECONDS));
      return [{ do: "advance", seconds: seconds() }];
    });
  }

  async function start(source) {
    listen.disabled = replay.disabled = true;
    show("Starting. If a cell is running, this waits for it.", "waiting");
    await source().then(showStatus, (error) => show(error.message, "failed"));
    halt();
    listen.disabled = replay.disabled = false;
  }

  const showStatus = () => show(...model.get("status"));
  listen.onclick = () => start(followMicrophone);
  replay.onclick = () => start(followReplay);
  stop.onclick = halt;
  model.on("change:status", showStatus);
  model.on("change:stops", halt);
  model.on("change:frame", paint);
  showStatus();
  paint();
  el.classList.add("machsound", "tex2jax_ignore", "mathjax_ignore");
  el.append(element("p", {}, listen, replay, stop, meter.element), status, canvas);
  return () => {
    gone = true;
    halt();
  };
}

export default { render };
