// Keep the reader's place while the maths is typeset, and restore it on Back, with the open hints and the drill.
// Unfold everything for print, and close the drawers on a phone.
"use strict";

// Looking for line breaks is slow, so MathJax does it only for the formulas that have turned out to be too wide.
function breakLongFormulas() {
  const holders = [...document.querySelectorAll("article :is(div.math, p:has(.math))")];
  const tooWide = holders.filter((holder) => holder.scrollWidth > holder.clientWidth + 1);
  if (!tooWide.length) return;
  MathJax.OutputJax["HTML-CSS"].config.linebreaks.automatic = true;
  return MathJax.Hub.Rerender(tooWide);
}

addEventListener("DOMContentLoaded", () => {
  // Typesetting moves everything, so a place is a block of text and its height on the screen, and not a distance.
  const blocks = [...document.querySelectorAll("article :is(h1, h2, h3, p, pre, img):not(details *)")];
  const target = () => document.getElementById(decodeURIComponent(location.hash.slice(1)));
  const folds = [...document.querySelectorAll("details.fold")];
  let isArriving = true;

  function goToPlace() {
    const { block, top } = history.state ?? {};
    if (blocks[block]) scrollBy({ top: blocks[block].getBoundingClientRect().top - top, behavior: "instant" });
    else target()?.scrollIntoView({ behavior: "instant" });
  }

  function notePlace() {
    if (isArriving) return;
    const block = blocks.findIndex((each) => each.getBoundingClientRect().bottom > 0);
    const top = blocks[block]?.getBoundingClientRect().top;
    const open = folds.map((fold) => fold.open);
    const question = window.shownQuestion?.() ?? history.state?.question;
    history.replaceState({ block, top, open, question }, "");
  }

  history.scrollRestoration = "manual";
  for (const [index, fold] of folds.entries()) fold.open = history.state?.open?.[index];
  goToPlace();
  const settling = new ResizeObserver(() => isArriving && goToPlace());
  settling.observe(document.querySelector("article") ?? document.body);
  for (const kind of ["wheel", "touchstart", "keydown", "pointerdown"]) {
    addEventListener(kind, () => (isArriving = false), { capture: true, passive: true });
  }
  addEventListener("load", () => {
    const arrive = () => requestAnimationFrame(() => (isArriving && goToPlace(), (isArriving = false)));
    window.MathJax?.Hub ? MathJax.Hub.Queue(breakLongFormulas, arrive) : arrive();
  });
  let noting;
  for (const kind of ["scroll", "toggle", "input", "click"]) {
    addEventListener(kind, () => (clearTimeout(noting), (noting = setTimeout(notePlace, 200))), { capture: true });
  }
  // A click may leave the page, so it cannot wait.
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
    folded = folds.filter((fold) => !fold.open);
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
      window.startPractice(root, history.state?.question);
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
