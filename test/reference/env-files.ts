// Generates `.env` files as people write them. Every long value in them is a password.
import fc from "fast-check";

const anyOf = (...pieces) => fc.constantFrom(...pieces);
const joined = (...parts) => fc.tuple(...parts).map((all) => all.join(""));

// Too short to be masked alone, so that a value is hidden only if it was read as a whole.
const chunk = joined(anyOf(..."KQZTW"), anyOf("ig", "ux", "er", "ao"), anyOf(..."2579"));
const sign = anyOf(
  ..."#$!%&*+,-./:;<=>?@^_|~\"'\\`(){}[] é",
  " #",
  "${HOME}",
  "${UNSET:-x}",
  "\\n",
);
const password = joined(
  fc.oneof(fc.constant(""), sign),
  chunk,
  sign,
  chunk,
  sign,
  chunk,
  fc.oneof(fc.constant(""), sign),
);

const value = fc.oneof(
  password,
  password.map((text) => `"${text}"`),
  password.map((text) => `'${text}'`),
  password.map((text) => `"${text.replace(/["\\]/g, "\\$&")}"`),
  password.map((text) => `'${text.replace(/['\\]/g, "\\$&")}'`),
  fc.tuple(password, password).map((lines) => `"${lines.join("\n").replace(/["\\]/g, "\\$&")}"`),
);
const name = anyOf("DB_PASSWORD", "ACME_LOGIN", "api_key", "SMTP", "app.licence", "X");

const secretLine = fc.record({
  start: anyOf("", "", "export ", "  "),
  name,
  equals: anyOf("=", "=", " = ", "= ", "\t=\t"),
  value,
  end: anyOf("", "", " ", " # Don't share", "\t# old"),
});
const otherLine = anyOf("", "# It's for staging", "DEBUG= ", "EMPTY=", "PORT=80", "FLAG", "A=''");

const lineOf = (line, index) =>
  typeof line === "string"
    ? line
    : `${line.start}${line.name}_${index}${line.equals}${line.value}${line.end}`;

export const envFiles = (lineCount) =>
  fc
    .record({
      bom: anyOf("", "", "\uFEFF"),
      lines: fc.array(fc.oneof(secretLine, secretLine, otherLine), {
        minLength: lineCount,
        maxLength: lineCount,
      }),
      lineEnd: anyOf("\n", "\n", "\r\n"),
      last: anyOf("", "\n"),
    })
    .map(({ bom, lines, lineEnd, last }) =>
      `${bom}${lines.map(lineOf).join("\n")}${last}`.replaceAll("\n", lineEnd),
    );
