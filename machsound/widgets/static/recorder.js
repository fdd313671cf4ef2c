// A message over 10 MiB closes Jupyter's websocket without a word, so everything goes in pieces.
const PIECE_BYTES = 2 ** 20;

function render({ model, el }) {
  const ask = kernelLine(model);
  const meter = levelMeter();
  const state = element("input", { value: model.get("state"), size: 12 });
  const name = element("input", { placeholder: "take", size: 16 });
  const record = element("button", { textContent: "Record" });
  const upload = element("button", { textContent: "Upload files" });
  const files = element("input", { type: "file", multiple: true, hidden: true });
  const status = element("div", { role: "status" }, model.get("hint"));
  const player = element("audio", { controls: true, hidden: true });
  let stop = null;
  let gone = false;

  function say(text, failed = false) {
    status.textContent = text;
    status.className = failed ? "failed" : "";
  }

  function play(saved) {
    Object.assign(player, { src: saved.sound, hidden: false });
    return saved.message;
  }

  async function oneAtATime(job) {
    record.disabled = upload.disabled = state.disabled = name.disabled = true;
    player.pause(); // Or the microphone would record it.
    await job().catch((error) => say(error.message, true));
    record.disabled = upload.disabled = state.disabled = name.disabled = false;
  }

  async function recordTake() {
    const backlog = new Backlog();
    let heard = 0;
    say("Opening the microphone. The browser may ask for permission.");
    const microphone = await openMicrophone(
      (samples) => {
        backlog.add(samples);
        meter.show(samples);
        heard += samples.length / microphone.sampleRate;
        say(`Recording: ${heard.toFixed(0)} s`);
      },
      () => stop?.(),
    );
    stop = () => {
      stop = null;
      microphone.close();
      meter.clear();
      Object.assign(record, { textContent: "Record", className: "", disabled: true });
      say("Saving. If a cell is running, this waits for it: keep the page open.");
    };
    Object.assign(record, { textContent: "Stop", className: "live", disabled: false });
    try {
      if (gone) return;
      const rate = microphone.sampleRate;
      const { take } = await ask({ do: "record", state: state.value, name: name.value, rate });
      while (stop || backlog.length) {
        if (backlog.length) await ask({ do: "add", take }, backlog.take(PIECE_BYTES / 4).buffer);
        else await pause(PIECE_SECONDS);
      }
      say(play(await ask({ do: "finish", take })));
    } finally {
      stop?.();
    }
  }

  async function uploadFile(file) {
    const { take } = await ask({ do: "upload", state: state.value, name: file.name });
    for (let start = 0; start < file.size; start += PIECE_BYTES) {
      say(`Uploading ${file.name}: ${Math.floor((100 * start) / file.size)}%`);
      await ask({ do: "add", take }, await file.slice(start, start + PIECE_BYTES).arrayBuffer());
    }
    say(`Checking ${file.name}`);
    return play(await ask({ do: "finish", take }));
  }

  async function uploadAll() {
    const results = [];
    let failed = false;
    say("Uploading. If a cell is running, this waits for it.");
    for (const file of [...files.files]) {
      results.push(await uploadFile(file).catch((error) => ((failed = true), error.message)));
    }
    files.value = "";
    say(results.join("\n"), failed);
  }

  record.onclick = () => (stop ? stop() : oneAtATime(recordTake));
  upload.onclick = () => files.click();
  files.onchange = () => oneAtATime(uploadAll);
  el.classList.add("machsound", "tex2jax_ignore", "mathjax_ignore");
  el.append(
    element("p", {}, element("label", {}, "Class", state), element("label", {}, "Take's name", name)),
    element("p", {}, record, upload, files, meter.element),
    status,
    player,
  );
  return () => {
    gone = true;
    stop?.(); // The take so far is still saved.
  };
}

export default { render };
