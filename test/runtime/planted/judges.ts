import { fault } from "./wrap.js";

export const judgeFaults = [
  fault("shows its judge the output alone", "judge/sees-field", {
    "graders.textOf": (_, __, result) => result.public_output,
  }),
  fault("inverts its judge", "judge/verdict judge/quoted-verdict", {
    "judge.verdictIn": (read, content) => !read(content),
  }),
  fault("asks its judge about nothing", "manifest/broken-fails", {
    "graders.gradeByJudge": (grade, grader, ...args) =>
      grade({ ...grader, prompt: `${grader.prompt}?` }, ...args),
  }),
  fault("takes a judge's error for a pass", "judge/failure-fails judge/bounded", {
    "judge.askJudge": (ask, ...args) => ask(...args).catch(() => ({ passed: true, reasoning: "" })),
  }),
];
