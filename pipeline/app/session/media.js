// The wearer's own video or music as the feedback. It is played from their disk, and never leaves the browser.

const DIMMEST = 0.12, SOFTEST = 0.15, MOST_BLUR_PX = 5, GLIDE = 0.2, NEUTRAL = 0.5;

export function mediaIn(player, chooser, fault, onChange) {
  let files = [], at = 0, level = NEUTRAL, isWanted = false;
  // Where it was left is kept by its size and date, and so not its name.
  const place = () => `media:${files[at].size}:${files[at].lastModified}`;
  const play = () => player.play().catch(() => {});

  function load(next) {
    at = next % files.length;
    URL.revokeObjectURL(player.src);
    player.src = URL.createObjectURL(files[at]);
  }

  chooser.addEventListener("change", () => {
    files = [...chooser.files];
    fault.textContent = "";
    if (files.length) load(0);
    onChange();
  });
  player.addEventListener("loadedmetadata", () => {
    player.currentTime = Number(localStorage.getItem(place())) || 0;
    document.body.classList.toggle("watching", player.videoWidth > 0);
    if (isWanted) play();
  });
  player.addEventListener("timeupdate", () => files.length && !player.paused && localStorage.setItem(place(), player.currentTime));
  player.addEventListener("ended", () => { localStorage.removeItem(place()); load(at + 1); });
  player.addEventListener("error", () => {
    fault.textContent = `This browser cannot play ${files[at].name}. An MP4, WebM or MP3 file usually works.`;
    files.splice(at, 1);
    document.body.classList.remove("watching");
    if (files.length) load(at);
    else {
      player.removeAttribute("src");
      player.load();  // drops the events that the file still had queued
    }
    onChange();
  });
  return {
    isChosen: () => files.length > 0,
    // From 0 to 1, or null without a signal. It plays only while there is feedback.
    follow(next, isOn, volume) {
      if (isOn !== isWanted && files.length) {
        if (isOn) play();
        else player.pause();
      }
      isWanted = isOn;
      level += GLIDE * ((next ?? 0) - level);
      player.style.filter = `brightness(${DIMMEST + (1 - DIMMEST) * level}) blur(${MOST_BLUR_PX * (1 - level) ** 2}px)`;
      player.volume = volume * (SOFTEST + (1 - SOFTEST) * level) ** 2;
    },
  };
}
