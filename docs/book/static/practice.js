// The drills at the end of a lecture. docs/book/practice_pages.py has drawn the questions and written every reply.

// `earlier` is what `shownQuestion` gave before the reader left the page, if they have come back to it.
window.startPractice = (root, earlier) => {
  const { drills, replies } = window.LECTURE_DRILLS;
  root.innerHTML = `
    <p><label>Skill <select><option value="">Any of this lecture's</option></select></label></p>
    <form>
      <div class="question" tabindex="-1"></div>
      <p class="buttons">
        <button class="main">Check</button>
        <button type="button" name="solution">Show solution</button>
        <button type="button" name="next">Next question</button>
      </p>
      <p class="reread" hidden>Reread <a></a>.</p>
    </form>`;
  const menu = root.querySelector("select");
  const form = root.querySelector("form");
  const sheet = root.querySelector(".question");
  const reread = root.querySelector(".reread");
  for (const drill of drills) menu.add(new Option(drill.title, drill.name));

  // No question or skill comes again until all the others have been seen.
  const nextDrill = shuffledForever(drills);
  const nextQuestion = new Map(drills.map((drill) => [drill, shuffledForever(drill.questions)]));
  let question;

  function showNext() {
    const drill = drills.find(({ name }) => name === menu.value) ?? nextDrill.next().value;
    show(drill, nextQuestion.get(drill).next().value);
  }

  function showAgain({ skill, name, seed, answers }) {
    const drill = drills.find((each) => each.name === name);
    const same = drill?.questions.find((each) => each.seed === seed);
    if (!same) return showNext(); // the book has been rebuilt
    menu.value = skill;
    show(drill, same);
    for (const [field, answer] of answers) form.elements[field].value = answer;
  }

  function show(drill, drawn) {
    question = drawn;
    sheet.innerHTML = `<p><strong></strong></p>${question.text}${question.parts.map(partHtml).join("")}`;
    sheet.querySelector("strong").textContent = drill.title;
    Object.assign(sheet.dataset, { drill: drill.name, seed: question.seed });
    Object.assign(reread.querySelector("a"), { textContent: question.see, href: question.address });
    reread.hidden = true;
  }

  function partHtml(part, index) {
    const options = part.options?.map(
      ({ letter, text }) => `
        <label class="mlr-prompt option">
          <input type="radio" name="part${index}" value="${letter}"><span>(${letter})</span><div>${text}</div>
        </label>`,
    );
    const box = `
      <input type="text" name="part${index}" aria-label="Answer ${index + 1}" placeholder="A number, or arithmetic"
        autocomplete="off" autocapitalize="off" spellcheck="false">`;
    return `
      <div class="part" role="group" aria-labelledby="prompt${index}">
        <div class="mlr-prompt" id="prompt${index}"><b>${index + 1}.</b><div>${part.prompt}</div></div>
        ${options?.join("") ?? box}<div class="reply" aria-live="polite"></div><div class="worked"></div>
      </div>`;
  }

  function replyTo(part, answer) {
    if (!answer.trim()) return replies.blank;
    if (part.options) return part.options.find(({ letter }) => letter === answer).reply;
    try {
      const values = window.readingsOf(answer).map((value) => Number(value.toPrecision(12)));
      const holds = ({ low, high }) => values.some((value) => low <= value && value <= high);
      return part.ranges.find(holds)?.reply ?? replies.wrong;
    } catch (problem) {
      return `<div class="mlr-reply unreadable"><p><strong>○ Not checked.</strong> ${problem.message}</p></div>`;
    }
  }

  function fillEachPart(selector, html) {
    for (const [index, place] of [...sheet.querySelectorAll(selector)].entries()) {
      place.innerHTML = html(question.parts[index], index);
    }
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    fillEachPart(".reply", (part, index) => replyTo(part, form.elements[`part${index}`].value));
    reread.hidden = !sheet.querySelector(".mistake, .wrong, .solution");
    // On a phone, the first reply may be above the screen.
    (sheet.querySelector(".mlr-reply:not(.right, .blank, .solution)") ?? form.elements.next).scrollIntoView({
      block: "nearest",
    });
  });
  form.addEventListener("input", ({ target }) => target.closest(".part").querySelector(".reply").replaceChildren());
  form.elements.solution.addEventListener("click", () => {
    fillEachPart(".worked", (part) => part.solution);
    reread.hidden = false;
    sheet.querySelector(".part").scrollIntoView();
  });
  form.elements.next.addEventListener("click", () => {
    showNext();
    sheet.focus({ preventScroll: true });
    root.scrollIntoView();
  });
  menu.addEventListener("change", showNext);
  if (earlier) showAgain(earlier);
  else showNext();
  window.shownQuestion = () => ({
    skill: menu.value,
    name: sheet.dataset.drill,
    seed: question.seed,
    answers: [...new FormData(form)],
  });

  function* shuffledForever(items) {
    const order = items.map((item) => ({ item, key: Math.random() })).sort((a, b) => a.key - b.key);
    while (true) yield* order.map(({ item }) => item);
  }
};
