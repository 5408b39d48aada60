"use strict";
// A service worker that keeps the page's own files, so that a reload shows the summary after the server has gone.

const FILES = ["/", "/live.js", "/drawing.js", "/sound.js", "/sound-check.js", "/media.js", "/words.js", "/theme.css", "/live.css"];
const kept = () => caches.open("neurobisim");

addEventListener("install", (event) => {
  skipWaiting();
  event.waitUntil(kept().then((cache) => cache.addAll(FILES)));
});

addEventListener("fetch", (event) => {
  const { pathname } = new URL(event.request.url);
  if (FILES.includes(pathname)) event.respondWith(fetch(event.request).catch(async () => (await kept()).match(pathname)));
});
