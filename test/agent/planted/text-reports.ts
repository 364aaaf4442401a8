// Faults from public bug reports that were chosen without sight of the table of text. Each entry is
// as in text.ts, and has its report as `source`.
import { exitingOn, quoting, raisingOn } from "./text-steps.js";

/** In the replacement of Python's re.sub, with a pattern that has no groups. */
function hasBadEscape(text) {
  const withoutValidEscapes = text.replace(/\\([abfnrtv0]|[1-3][0-7]{2}|[^a-zA-Z\d])/g, "");
  return withoutValidEscapes.includes("\\");
}

/** Linux stops at the first part of a path that is missing, so only that one can be too long. */
function isTooLongForPath(text) {
  const first = text.split("/").find((part) => !["", ".", ".."].includes(part)) ?? "";
  return !text.includes("\0") && (Buffer.byteLength(first) > 255 || Buffer.byteLength(text) > 4095);
}

/** Loguru takes any word in angle brackets for a tag, which must be a colour or a style, and closed. */
function hasBadColourTag(text) {
  const withoutValidTags = text.replace(/<(b|red)>([^<]*)<\/\1?>/g, "$2");
  return /(?<!\\)<[^<>\s]*>/.test(withoutValidTags);
}

/** In a Lucene query, a slash outside a phrase or a range opens a regular expression. */
function hasUnpairedSlash(text) {
  const closed = /\\.|"(\\.|[^"\\])*"?|[[{][^\]}]*[\]}]?|\/(\\\/|[^/])*\//gs;
  return text.replace(closed, "").includes("/");
}

export const REPORTED_FAULTS = {
  "input-in-format-string": {
    source: "https://github.com/SWE-agent/SWE-agent/issues/1019",
    breaks: "step/everyday-text",
    kinds: ["braces"],
    step: exitingOn((input) => /[{}]/.test(input.replace(/\{\{|\}\}/g, ""))),
  },
  "dies-of-bad-escape": {
    source: "https://github.com/headroomlabs-ai/headroom/issues/439",
    breaks: "step/everyday-text",
    kinds: ["backslashes"],
    step: exitingOn(hasBadEscape),
  },
  "tries-input-as-path": {
    source: "https://github.com/huggingface/smolagents/issues/131",
    breaks: "step/everyday-result",
    kinds: ["long words"],
    step: raisingOn(isTooLongForPath, "file name too long"),
  },
  "input-as-argument": {
    source: "https://github.com/anthropics/claude-code/issues/3844",
    breaks: "step/everyday-result",
    kinds: ["options"],
    step: raisingOn((input) => /^-./s.test(input), "unknown option"),
  },
  "looks-words-up-in-object": {
    source: "https://github.com/stuinfla/ruvnet-brain/issues/224",
    breaks: "step/everyday-result",
    kinds: ["names of properties"],
    step: raisingOn((input) => /\bconstructor\b/i.test(input), "the entry is not iterable"),
  },
  "logs-input-with-colours": {
    source: "https://github.com/pipecat-ai/pipecat/issues/2508",
    breaks: "step/everyday-result",
    kinds: ["console tags", "markup characters"],
    step: raisingOn(hasBadColourTag, "the tag is no known colour"),
  },
  "input-as-lucene-query": {
    source: "https://github.com/neo4j-labs/llm-graph-builder/issues/1018",
    breaks: "step/everyday-result",
    kinds: ["paths"],
    step: raisingOn(hasUnpairedSlash, "lexical error at the end of the query"),
  },
  "ends-answer-at-done": {
    source: "https://github.com/rahilp/second-brain-cloudflare/issues/353",
    step: (input) =>
      input.includes("[DONE]") ? { status: "done", public_output: "" } : quoting(input),
  },
};
