// How the pages say things.

export function clock(seconds) {
  const whole = Math.floor(seconds), two = (part) => String(part).padStart(2, "0");
  const minutes = Math.floor(whole / 60);
  return `${minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes % 60)}`}:${two(whole % 60)}`;
}

export const percent = (share) => `${Math.round(100 * share)}%`;
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const LEVELS = { "+": "focused", 0: "neutral", "-": "unfocused" };
export const VERDICTS = { bisimilar: "Yes", "not-bisimilar": "No", unknown: "Cannot tell" };
export const AT_REST = "Both at rest";

// Where a band is trained, the upper level is no claim of focus.
export const ofBand = (text) => text.replace(/\b(un)?focused\b/gi, (word, un) => {
  const own = un ? "off target" : "on target";
  return word[0] === word[0].toUpperCase() ? capitalised(own) : own;
});

export const withoutVerdict = (text) => text.replace(/(^|\. )(Different|The same)\. /, "$1").replace(/(^|\. )session /g, "$1Session ");

// An answer for beneath its own Yes or No, without the figures, which the comparison's page has.
export const briefly = (text) => withoutVerdict(text)
  .replace(/( (was|were) [^.]*\. [^.]* was [^.]*\.) From \d.*?(?=\.( |$))\./, "$1")
  .replace(/(The difference lies most in .*?), where .*? times( the power of [^.]*)?\./, "$1.")
  .replace(/ \([-+]\d+\.\d+\)|, by \d+\.\d thresholds \(95% interval [^)]*\)/g, "");

const FIELDS = [
  [/needs --serial-port/, "needs its port"],
  [/needs --ip-address/, "needs its address"],
  [/--person takes a name/, "Write a name"],
  [/; `neurobisim devices` lists them/, ""],
  [/ unless --mac-address names yours/, ""],
  [/, and --min-usable asks for (\d+%)/, ", and $1 is needed"],
  [/ ?\(--[^)]*\)/g, ""],
  [/Streams for --stream/, "Its streams"],
  [/another --stream/, "another stream"],
  [/, longer sessions or a target make/, " or longer sessions make"],
  [/A --target would tell/, "A target activity would tell"],
  [/(;|, or) [^.;]*--[a-z][^.;]*/g, ""],
];

// In the app there is no command line, so a remedy that names one is put in the form's words, or left out.
export function withoutFlags(text) {
  const sentences = FIELDS.reduce((own, [flag, words]) => own.replace(flag, words), text).split(/(?<=\.) +/);
  return sentences.filter((sentence, at) => !at || !/(^|\s)--[a-z]|`neurobisim/.test(sentence)).join(" ");
}
