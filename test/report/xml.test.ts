import { spawnSync } from "node:child_process";
import t from "tap";
import { render } from "../../src/report/render.js";
import { visible } from "../../src/report/text.js";
import { needs } from "./needs.js";
import { AWKWARD, full, OUTCOMES, passing, report, runtime, saturated } from "./samples.js";

const READER = `
import json, sys, xml.etree.ElementTree as ET
def flat(source):
    return [{**e.attrib, "tag": e.tag.split("}")[-1], "text": e.text} for e in ET.fromstring(source.encode()).iter()]
json.dump([flat(source) for source in json.load(sys.stdin.buffer)], sys.stdout)`;

/** The elements of each document in order, as Python's parser sees them. */
function parse(reports, format) {
  const input = JSON.stringify(reports.map((report) => render(report, format)));
  const { stdout, stderr, status } = spawnSync("python3", ["-c", READER], {
    input,
    encoding: "utf8",
  });
  if (status !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}

const python = needs(!spawnSync("python3", ["--version"]).error, "python3 is missing");
const tagged = (elements, wanted) => elements.filter(({ tag }) => tag === wanted);

t.test("junit.xml fails exactly when the run does, and its totals are true", python, async (t) => {
  const documents = parse(Object.values(OUTCOMES), "junit");
  Object.entries(OUTCOMES).forEach(([name, { exit_code }], n) => {
    const count = (tag) => tagged(documents[n], tag).length;
    const [{ tests, failures, errors, skipped }] = tagged(documents[n], "testsuite");
    t.same(
      [tests, failures, errors, skipped].map(Number),
      ["testcase", "failure", "error", "skipped"].map(count),
    );
    t.equal(count("failure") > 0 ? 1 : count("error") > 0 ? 3 : 0, exit_code, name);
  });
});

/** Those of the attributes that junit-10.xsd of Jenkins's xUnit plugin allows, which a report could need. */
const JENKINS_ALLOWS = {
  testsuites: "name time tests failures errors",
  testsuite: "name time tests failures errors skipped timestamp",
  properties: "",
  property: "name value",
  testcase: "name time classname",
  failure: "type message",
  error: "type message",
  skipped: "type message",
  "system-out": "",
};

t.test("junit.xml has no element or attribute that Jenkins refuses", python, async (t) => {
  const elements = parse([full, runtime, ...Object.values(OUTCOMES)], "junit").flat();
  const refused = elements.flatMap((element) => {
    const allowed = ["tag", "text", ...JENKINS_ALLOWS[element.tag].split(" ")];
    return Object.keys(element).filter((name) => !allowed.includes(name));
  });
  t.same(refused, []);
});

t.test("a JUnit failure explains itself", python, async (t) => {
  const [elements] = parse([full], "junit");
  const [{ message, text }, provoked] = tagged(elements, "failure");
  t.match(provoked.text, "seen in 1 of 6 tries");
  t.match(
    tagged(elements, "system-out")[0].text,
    /^note: The URL shares[^]*^held back: At most 200/m,
  );
  t.equal(message, "error -32000");
  t.match(
    text,
    /^rule .*\nsent .*agent\/nope[^]*\nfix +Add a default branch\.\n[^]*--only a\/fails$/,
  );
});

t.test("awkward text adds no element or attribute", python, async (t) => {
  const shape = (elements) =>
    elements.map((element) => [element.tag, ...Object.keys(element)].join());
  const [plain, ...rest] = parse([full, ...AWKWARD.map((text) => saturated(full, text))], "junit");
  for (const elements of rest) t.same(shape(elements), shape(plain));
  t.equal(tagged(rest[3], "failure")[0].message, visible(AWKWARD[3]));
});

t.test(
  "the badge shows version, role and grade, and is green only for a whole run",
  python,
  async (t) => {
    const expectations = [
      [OUTCOMES["a pass"], "ECP 1.0 agent", "hardened", "brightgreen"],
      [OUTCOMES["a warning"], "ECP 1.0 agent", "strict", "green"],
      [OUTCOMES["a failure"], "ECP 1.0 agent", "core", "yellow"],
      [OUTCOMES["a known failure"], "ECP 1.0 agent", "none", "red"],
      [OUTCOMES["interrupted with nothing amiss"], "ECP 1.0 agent", "incomplete", "lightgrey"],
      [
        report([passing], { grade: null, protocol_version: "0.1" }),
        "ECP 0.1 agent",
        "not graded",
        "lightgrey",
      ],
      [{ ...runtime, protocol_version: null }, "ECP runtime", "none", "red"],
      [{ ...runtime, protocol_version: "1.0 hardened</text>" }, "ECP runtime", "none", "red"],
    ];
    const images = parse(
      expectations.map(([report]) => report),
      "badge",
    );
    expectations.forEach(([report, label, message, color], n) => {
      t.same(JSON.parse(render(report, "badge-json")), { schemaVersion: 1, label, message, color });
      t.equal(tagged(images[n], "title")[0].text, `${label}: ${message}`);
    });
    const fills = images.map((elements) => tagged(elements, "rect").map(({ fill }) => fill));
    t.equal(new Set(fills.map(String)).size, 5, "the image has a colour for each of the five");
  },
);
