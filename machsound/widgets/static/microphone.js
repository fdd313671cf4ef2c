// What the recorder and the monitor share: the microphone, its meter, and a line to the kernel.
// Python puts this file in front of each widget's own, since a widget is one module.

const PIECE_SECONDS = 0.1;

// Runs on the audio thread, so that a busy page loses no sound.
const TAP = `
registerProcessor("tap", class extends AudioWorkletProcessor {
  piece = new Float32Array(128 * Math.round(${PIECE_SECONDS} * sampleRate / 128));
  filled = 0;
  waited = 0;
  process([[samples]]) {
    if (!samples) return true;
    // A microphone gives zeros while it wakes up. After a second, they are its real output.
    if (this.waited < sampleRate && samples.every((x) => x === 0)) {
      this.waited += samples.length;
      return true;
    }
    this.waited = Infinity;
    this.piece.set(samples, this.filled);
    this.filled += samples.length;
    if (this.filled === this.piece.length) {
      this.port.postMessage(this.piece.slice());
      this.filled = 0;
    }
    return true;
  }
});`;

const ADVICE = {
  NotAllowedError:
    "The browser was refused permission to use the microphone. Click the icon to the left of " +
    "the address, allow the microphone, and try again. If that is not enough, allow the browser " +
    "in your system's privacy settings.",
  NotFoundError: "No microphone was found. Plug one in, and try again.",
  NotReadableError: "The microphone is busy. Close the program that uses it, and try again.",
};

// Calls onSound with each piece, and onLost if the microphone goes away.
async function openMicrophone(onSound, onLost) {
  if (!window.isSecureContext || !navigator.mediaDevices) {
    throw new Error(
      "Browsers offer the microphone only on localhost or HTTPS. Open JupyterLab at " +
        "http://localhost (through an SSH tunnel, if it runs elsewhere), or upload a file.",
    );
  }
  // These three are made to remove steady noise, which is the sound of a machine.
  const untouched = { autoGainControl: false, noiseSuppression: false, echoCancellation: false };
  const stream = await navigator.mediaDevices.getUserMedia({ audio: untouched }).catch((error) => {
    throw new Error(ADVICE[error.name] ?? `The microphone did not open: ${error.message}`);
  });
  const [track] = stream.getAudioTracks();
  let context;
  const close = () => {
    track.stop();
    context?.close();
  };
  try {
    // The microphone's own rate, where the browser tells it. The default is the loudspeaker's.
    context = new AudioContext({ sampleRate: track.getSettings().sampleRate });
    const address = URL.createObjectURL(new Blob([TAP], { type: "text/javascript" }));
    await context.audioWorklet.addModule(address).finally(() => URL.revokeObjectURL(address));
    const mono = { channelCount: 1, channelCountMode: "explicit" };
    const tap = new AudioWorkletNode(context, "tap", mono);
    tap.port.onmessage = ({ data }) => track.readyState === "live" && onSound(data);
    track.onended = onLost;
    // The tap's output is silence. It is connected because browsers may skip a loose end.
    context.createMediaStreamSource(stream).connect(tap).connect(context.destination);
    return { sampleRate: Math.round(context.sampleRate), close };
  } catch (error) {
    close();
    throw new Error(`The microphone did not open: ${error.message}`);
  }
}

// Text goes in as text, never as HTML.
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function levelMeter() {
  const bar = element("meter", { min: -80, max: 0, low: -60, high: -6, optimum: -20, value: -80 });
  const reading = element("span", { className: "reading" });
  return {
    element: element("label", {}, "Peak", bar, reading),
    show(samples) {
      const peak = samples.reduce((most, x) => Math.max(most, Math.abs(x)), 1e-5);
      bar.value = 20 * Math.log10(peak);
      reading.textContent = peak >= 0.99 ? "Clipping!" : `${bar.value.toFixed(0)} dBFS`;
    },
    clear() {
      [bar.value, reading.textContent] = [bar.min, ""];
    },
  };
}

// ask(request, bytes) gives the kernel's answer. While a cell runs, that may take any time.
function kernelLine(model) {
  const waiting = new Map();
  const receive = ({ id, error, ...answer }) => {
    const asker = waiting.get(id);
    waiting.delete(id);
    if (error) asker?.reject(new Error(error));
    else asker?.resolve(answer);
  };
  model.on("msg:custom", receive);
  return (request, bytes) =>
    new Promise((resolve, reject) => {
      const id = Math.random().toString(36).slice(2);
      waiting.set(id, { resolve, reject });
      model.send({ id, ...request }, undefined, bytes ? [bytes] : []);
    });
}

// Samples that wait for the kernel. Beyond `most` of them, the oldest are dropped.
class Backlog {
  pieces = [];
  length = 0;

  add(samples, most = Infinity) {
    this.pieces.push(samples);
    this.length += samples.length;
    while (this.length - this.pieces[0].length >= most) this.length -= this.pieces.shift().length;
  }

  // The oldest pieces, joined: all of them, or just over `most` samples.
  take(most = Infinity) {
    let count = 0;
    const taken = [];
    while (this.pieces.length && count < most) {
      taken.push(this.pieces.shift());
      count += taken.at(-1).length;
    }
    const joined = new Float32Array(count);
    taken.reduce((start, piece) => (joined.set(piece, start), start + piece.length), 0);
    this.length -= count;
    return joined;
  }
}

const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
