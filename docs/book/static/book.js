// Keep the reader's place while the maths is typeset, unfold everything for print, and close the drawers on a phone.
"use strict";

addEventListener("DOMContentLoaded", () => {
  // Typesetting moves everything, so a place is a block of text and its height on the screen, and not a distance.
  const blocks = [...document.querySelectorAll("article :is(h1, h2, h3, p, pre, img):not(details *)")];
  const target = () => document.getElementById(decodeURIComponent(location.hash.slice(1)));
  let isArriving = true;

  function goToPlace() {
    const { block, top } = history.state ?? {};
    if (blocks[block]) scrollBy({ top: blocks[block].getBoundingClientRect().top - top, behavior: "instant" });
    else target()?.scrollIntoView({ behavior: "instant" });
  }

  function notePlace() {
    const block = blocks.findIndex((each) => each.getBoundingClientRect().bottom > 0);
    if (block >= 0 && !isArriving) history.replaceState({ block, top: blocks[block].getBoundingClientRect().top }, "");
  }

  history.scrollRestoration = "manual";
  goToPlace();
  const settling = new ResizeObserver(() => isArriving && goToPlace());
  settling.observe(document.querySelector("article") ?? document.body);
  for (const kind of ["wheel", "touchstart", "keydown", "pointerdown"]) {
    addEventListener(kind, () => (isArriving = false), { capture: true, passive: true });
  }
  addEventListener("load", () => {
    const arrive = () => requestAnimationFrame(() => (isArriving && goToPlace(), (isArriving = false)));
    window.MathJax?.Hub ? MathJax.Hub.Queue(arrive) : arrive();
  });
  let noting;
  addEventListener("scroll", () => (clearTimeout(noting), (noting = setTimeout(notePlace, 200))));
  addEventListener("click", notePlace, { capture: true });
  addEventListener("popstate", (event) => {
    clearTimeout(noting);
    if (event.state) requestAnimationFrame(goToPlace);
  });

  for (const link of document.querySelectorAll(".bd-sidebar-primary a, .bd-sidebar-secondary a")) {
    link.addEventListener("click", () => link.closest("dialog")?.close());
  }

  let folded = [];
  let theme;
  addEventListener("beforeprint", () => {
    folded = [...document.querySelectorAll("details.fold:not([open])")];
    folded.forEach((each) => (each.open = true));
    theme = document.documentElement.dataset.theme;
    document.documentElement.dataset.theme = "light";
  });
  addEventListener("afterprint", () => {
    folded.forEach((each) => (each.open = false));
    document.documentElement.dataset.theme = theme;
  });
});

// The drills are large, so they load only when the reader comes near them.
addEventListener("DOMContentLoaded", () => {
  const root = document.querySelector(".mlr-practice");
  if (!root) return;

  function load(tag, attributes) {
    return new Promise((onload, onerror) => {
      document.head.append(Object.assign(document.createElement(tag), attributes, { onload, onerror }));
    });
  }

  async function start() {
    const scripts = ["arithmetic.js", "practice.js", `drills/${root.dataset.lecture}.js`];
    root.textContent = "Loading the questions…";
    try {
      await Promise.all([
        load("link", { rel: "stylesheet", href: "../_static/question.css" }),
        ...scripts.map((name) => load("script", { src: `../_static/${name}` })),
      ]);
      window.startPractice(root);
    } catch {
      root.innerHTML = '<p>The questions did not load. <button type="button">Try again</button></p>';
      root.querySelector("button").addEventListener("click", start);
    }
  }

  const nearing = new IntersectionObserver(
    (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      nearing.disconnect();
      start();
    },
    { rootMargin: "1500px" },
  );
  nearing.observe(root);
});
