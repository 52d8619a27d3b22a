const stepsByTest = new WeakMap();

/** Like `t.after`, but newest first, and a step that throws does not skip the others. */
export function cleanUpAfter(t, step) {
  if (!stepsByTest.has(t)) {
    stepsByTest.set(t, []);
    t.after(() => runAll(stepsByTest.get(t)));
  }
  stepsByTest.get(t).unshift(step);
}

async function runAll(steps) {
  const errors = [];
  for (const step of steps) {
    try {
      await step();
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length > 0) throw errors[0];
}
