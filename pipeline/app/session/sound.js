// Sound for closed eyes: a chord that swells with the feedback, over soft rain that fades with it, and a cue for each step.

// Notes in hertz. Each tune has a shape of its own, so that it can be told without the voice.
export const TUNES = {
  rest: [523, 392],
  task: [659, 659, 659],
  train: [392, 494, 587, 784],
  pause: [440],
  end: [784, 587, 494, 392, 262],
  trouble: [233, 311, 233, 311],
};
const CHORD = [131, 196, 262, 330, 392, 494];
const NOTE_S = 0.28, GLIDE_S = 0.35;

function rainIn(context) {
  const buffer = new AudioBuffer({ length: 4 * context.sampleRate, sampleRate: context.sampleRate });
  buffer.getChannelData(0).forEach((_, at, all) => { all[at] = 2 * Math.random() - 1; });
  const source = new AudioBufferSourceNode(context, { buffer, loop: true });
  source.start();
  return source.connect(new BiquadFilterNode(context, { type: "lowpass", frequency: 700, Q: 0.3 }));
}

export function soundIn(context) {
  const gain = (to) => { const node = new GainNode(context, { gain: 0 }); node.connect(to); return node; };
  const ease = (node, value, seconds = GLIDE_S) => node.gain.setTargetAtTime(value, context.currentTime, seconds);
  const master = gain(context.destination), rain = gain(master);
  rainIn(context).connect(rain);
  const voices = CHORD.map((frequency) => {
    const voice = gain(master);
    for (const detune of [-3, 3]) {
      const wave = new OscillatorNode(context, { frequency, detune });
      wave.connect(voice);
      wave.start();
    }
    return voice;
  });
  return {
    // From 0 to 1, as the ear hears it.
    setVolume(volume) { ease(master, volume ** 2, 0.05); },
    // From 0 to 1, or null for no feedback, which is silence.
    follow(level) {
      ease(rain, level === null ? 0 : 0.25 * (1 - level) ** 2);
      voices.forEach((voice, at) => {
        const share = level === null ? 0 : Math.min(1, Math.max(0, 0.3 + level * CHORD.length - at));
        ease(voice, (0.09 * share) / Math.sqrt(1 + at));
      });
    },
    // Returns how long it lasts.
    chime(kind) {
      TUNES[kind].forEach((frequency, at) => {
        const start = context.currentTime + at * NOTE_S, bell = gain(master), wave = new OscillatorNode(context, { frequency });
        bell.gain.setTargetAtTime(0.25, start, 0.01);
        bell.gain.setTargetAtTime(0, start + 0.06, 0.18);
        wave.connect(bell);
        wave.start(start);
        wave.stop(start + 2);
      });
      return TUNES[kind].length * NOTE_S;
    },
  };
}

// Safari calls every voice the default, and lists first those that bleat or sing.
const PLAIN_VOICES = /^(Samantha|Alex|Daniel|Karen|Moira|Tessa|Rishi)\b/;

export function plainVoice(voices) {
  const usual = voices.filter((one) => one.default);
  return usual.length === 1 ? usual[0] : voices.find((one) => PLAIN_VOICES.test(one.name)) ?? voices[0];
}

// Only with a voice of this machine's own: any other would send the words away.
export function speak(text, volume) {
  const voices = globalThis.speechSynthesis?.getVoices().filter((voice) => voice.localService && voice.lang.startsWith("en")) ?? [];
  if (!voices.length) return;
  speechSynthesis.cancel();
  const voice = plainVoice(voices);
  speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(text), { voice, volume, rate: 0.9 }));
}
