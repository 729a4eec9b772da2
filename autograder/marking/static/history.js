// The steps that can be undone. They outlast a reload, if the browser lets the page keep anything.
//
// A step is a mark ({ queueId, handle, question, before, after }), an edit of a rubric ({ question, rubric, after }),
// or doubts that were settled together ({ question, settled }).

const MOST_STEPS = 200;
const STORAGE_NAME = location.pathname + location.search;
let steps = readSteps();

export function addStep(step) {
  steps = [...steps, step].slice(-MOST_STEPS);
  writeSteps();
}

/** Remove the latest step and return it. Undefined if there is none. */
export function takeLastStep() {
  const step = steps.pop();
  writeSteps();
  return step;
}

function readSteps() {
  try {
    return JSON.parse(sessionStorage[STORAGE_NAME]);
  } catch {
    return [];
  }
}

function writeSteps() {
  try {
    sessionStorage[STORAGE_NAME] = JSON.stringify(steps);
  } catch {
    // The steps then last until the page is closed or reloaded.
  }
}
