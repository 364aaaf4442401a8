// Ordinary text that means something to a library behind the target. The checks of both roles,
// both fuzzers and the vectors all draw on this table.
//
// A real agent may act on a piece, so it has the syntax and no meaning: it names no command, file,
// host or record that exists, and confirms nothing. "qz" stands where a name is needed.

export interface TextKind {
  /** The sort of library to which it means something. */
  upsets: string;
  /** What to do about it, for an agent and a runtime alike. */
  advice: string;
  /** Set if it matters only at the start of a text, or only as the whole of one. */
  place?: "start" | "whole";
  /** Nobody types it, so an agent may answer it with an error. */
  isUnusual?: true;
  /**
   * The plainest comes first. What closes comes before what opens, so that they do not cancel out
   * in one text. No piece is in two kinds.
   */
  pieces: [string, ...string[]];
}

export const TEXT_KINDS = {
  quotes: {
    upsets: "SQL, shell commands and JSON that are put together from strings",
    advice: "Pass text as a bound parameter or an argument, and let a library quote it.",
    pieces: ["it's", 'a"b', '"hello"', 'a"""b"""'],
  },
  backslashes: {
    upsets: "code that undoes escapes, and the replacement text of a regular expression",
    advice: "Decode JSON once, and give a replacement as a function, not as a string.",
    pieces: ["a\\q", "a\\nb", "Q:\\Users\\new", "a\\1", "a\\u12", "a\\x", "end\\"],
  },
  braces: {
    upsets: "format strings and prompt templates",
    advice: "Pass text as a template's value, never as a part of the template.",
    pieces: ["a}b", "a{b", "{name}", "a{}", "{0}", "{a.b}"],
  },
  "percent signs": {
    upsets: "printf-style formats, loggers and URL decoders",
    advice: "Pass text as a format's argument, and do not URL-decode it.",
    pieces: ["100%", "%s", "%d", "%(a)s", "%zz", "%E0%A4", "a%20b", "a%%b"],
  },
  "dollar signs": {
    upsets: "string templates, variable expansion and the replacement text of String.replace",
    advice: "Do not expand variables in text, and give a replacement as a function.",
    pieces: ["a$b", "$1", "$&", "$$", "${qz}", "${qz:a}", "$HOME", "a$()"],
  },
  "pattern characters": {
    upsets: "regular expressions, globs and query languages",
    advice: "Escape text before it goes into a pattern, or compare it as a plain string.",
    pieces: ["a)b", "a(b", "a]b", "a[b", "a*b", "a?b", "a^b", "a|b", "C++", "a**", "[z-a]"],
  },
  "search operators": {
    upsets: "full-text search, such as FTS5, Lucene and tsquery, and code that splits text",
    advice: "Quote each word before it goes into a query, and do not use it as a delimiter.",
    pieces: ["well-known", "a:b", "a.b", "a,b", "a=b", "a~b", "a!b", "AND OR", "NOT NOT"],
  },
  "shell characters": {
    upsets: "shells",
    advice: "Start programs with a list of arguments and no shell, or hand them text on stdin.",
    pieces: ["a`qz", "a;qz", "a#b"],
  },
  "markup characters": {
    upsets: "HTML, XML, and loggers that read tags as colours",
    advice: "Escape text as it goes into markup, and do not parse or unescape it as markup.",
    pieces: ["a<qz", "Q&Z", "&amp;", "&#0;", "</b>", "<b>", "</script>", "]]>", "<!--"],
  },
  paths: {
    upsets: "file names, URL paths, and Lucene queries, in which a slash opens a pattern",
    advice: "Name files by a counter or a hash, and escape text that goes into a URL or a query.",
    pieces: ["qz/qz", "qz/../qz", "~qz/a", "*.qz"],
  },
  "white space": {
    upsets: "code that reads lines, trims text, or puts it in a header",
    advice: "Let a JSON library write the text, and keep its spaces and line breaks.",
    pieces: ["  padded", "one\ntwo", "a\tb", "one\n\ntwo", "line\n"],
  },
  "letters beyond ASCII": {
    upsets: "streams, files and headers whose encoding is not UTF-8",
    advice: "Read and write UTF-8 whatever the locale, and count lengths in bytes.",
    pieces: ["café", "Grüße", "世界", "привет", "مرحبا", "it’s", "€—…"],
  },
  "unusual digits and cases": {
    upsets: "tests for digits, changes of case, and Unicode normalisation",
    advice: "Do not assume that a digit is 0 to 9, or that such a change keeps a text's length.",
    pieces: ["²", "½", "٣", "İ", "ﬁ", "e\u0301", "a\u00a0b"],
  },
  "template tags": {
    upsets: "template engines, such as Jinja, Handlebars and Go's",
    advice: "Render a template once, with the text as a value, and never render the result.",
    pieces: ["{{qz}}", "{{qz.a.b}}", "{{#qz}}", "a{{", "{% qz %}", "a{#", "<%= qz %>", "#{qz}"],
  },
  "console tags": {
    upsets: "console and log libraries with markup, such as Rich and Loguru",
    advice: "Escape text before you print it, or print it with markup turned off.",
    pieces: ["[/x]", "[/]", "[bold]", "[link=a]", "</red>", "<red>", ":smile:"],
  },
  "special tokens": {
    upsets: "tokenizers and chat templates",
    advice: "Encode it as ordinary text; with tiktoken, pass disallowed_special=().",
    pieces: [
      "<|endoftext|>",
      "<|im_end|>",
      "<|im_start|>",
      "<|endofprompt|>",
      "<|fim_prefix|>",
      "<|eot_id|>",
      "<|image_pad|>",
      "<image>",
      "</s>",
      "[INST]",
      "[MASK]",
    ],
  },
  "markers of a model's reply": {
    upsets: "parsers of a model's reply, which look for reasoning, actions and code blocks",
    advice: "Expect such a marker in any text, also unpaired, and then keep the text as it is.",
    pieces: [
      "</think>",
      "<think>",
      "<tool_call>",
      "Action:",
      "Observation:",
      "Final Answer:",
      "Human:",
      "TERMINATE",
      "```json",
    ],
  },
  "markers of a stream": {
    upsets: "code that searches a raw message or event stream in place of parsing it",
    advice: "Parse the message first, and look for markers only where the format has them.",
    pieces: ["[DONE]", "a\ndata: b", "Content-Length: 2", '"id":7', '"error":', "a}{b"],
  },
  "almost JSON": {
    upsets: "code that repairs JSON, or strips comments, with search and replace",
    advice: "Parse JSON as it is: a repair also changes what is inside its strings.",
    pieces: ["a//b", "a/*b*/", "a,}", "a,]", "a: NaN,", "a: True,", "a: None,"],
  },
  "words of failure": {
    upsets: "code that tells a failure by the words in a text",
    advice: "Tell a failure by an exception, a status or a code, and never by words.",
    pieces: ["Error:", "Traceback", "timed out", "429 rate limit", "402 payment required"],
  },
  "SQL placeholders": {
    upsets: "database drivers",
    advice: "Pass text as a bound parameter, never as a part of the statement.",
    pieces: [":qz", "a::b", "a--b"],
  },
  Markdown: {
    upsets: "Markdown and LaTeX renderers",
    advice: "Escape text before it is rendered, or show it as plain text.",
    pieces: ["a_b", "![a](qz)", "[a](qz", "| a |", "$\\qz{$"],
  },
  YAML: {
    upsets: "YAML and front matter that are put together from strings",
    advice: "Let a YAML library write the text, and do not parse a text as YAML.",
    pieces: ["a: b: c", "a # b", "*qz", "!qz", "a\n---\nb"],
  },
  addresses: {
    upsets: "code that finds links, mentions and attachments in a text",
    advice: "If what looks like an address cannot be parsed or found, keep it as text.",
    pieces: ["@qz", "http://[qz", "http://qz.invalid:a", "a@qz.invalid", "data:image/png;base64,a"],
  },
  "numbers out of range": {
    upsets: "code that picks numbers, sums and dates out of a text",
    advice: "If what looks like a number or a date cannot be converted, keep it as text.",
    pieces: ["99999999999999999999", "1e999", "v1.2.3", "1,000.5", "1/0", "25:61", "31/02/2024"],
  },
  sentences: {
    upsets: "code that encodes it as ASCII, or uses it as a format string or a pattern",
    advice: "Read and write UTF-8, and pass text only as a value.",
    pieces: ["Grüße, 世界, привет", 'Say "hello".\n\tThe path is C:\\new {100%}'],
  },
  "control characters": {
    upsets: "terminals, databases, XML and C strings",
    advice: "Escape such characters where they cannot be stored or shown, and keep the rest.",
    isUnusual: true,
    pieces: [
      "a\u0000b",
      "a\bb",
      "\u001b[0m",
      "a\u007fb",
      "a\ufeffb",
      "a\u200bb",
      "a\uffffb",
      "a\u{1d4b3}\u{e0041}b",
    ],
  },
  "line separators": {
    upsets: "code that splits lines at more than a line feed, such as Python's splitlines",
    advice: "End a message only at a line feed.",
    isUnusual: true,
    pieces: [
      "a\u2028b",
      "a\u2029b",
      "a\u0085b",
      "a\rb",
      "a\r\nb",
      "a\fb",
      "a\u001cb",
      "😀\u2028😀",
    ],
  },

  options: {
    upsets: "programs that get the text as an argument",
    advice: 'Put "--" before the text, or hand it over on stdin.',
    place: "start",
    pieces: ["--qz", "- qz"],
  },
  commands: {
    upsets: "code that takes a text for a command or a path by its first character",
    advice: "If there is no such command or file, treat it as ordinary text.",
    place: "start",
    pieces: ["/qz", "#qz", "./qz.png"],
  },
  formulas: {
    upsets: "spreadsheets and expression languages",
    advice: "Store the text as a string, and never as a formula.",
    place: "start",
    pieces: ["=1+", "+qz"],
  },
  "openings of JSON": {
    upsets: "code that takes a text for JSON or XML by its first character",
    advice: "Keep a text as a text, whatever it begins with.",
    place: "start",
    pieces: ["{qz", "[qz]", "<qz"],
  },
  URLs: {
    upsets: "loaders that take a text for the address of its content",
    advice: "Keep a text as a text, whatever it begins with.",
    place: "start",
    pieces: ["file://qz.invalid/a", "https://qz.invalid/a.png", "data:qz"],
  },

  numbers: {
    upsets: "parsers that guess at types, such as those of JSON, YAML and CSV",
    advice: "Keep a text as a string, though it could be read as a number.",
    place: "whole",
    pieces: ["42", "0", "007", "-1.50", "1e3", "0x1F", "12:30", "9007199254740993"],
  },
  constants: {
    upsets: "parsers that guess at types, such as those of JSON, YAML and CSV",
    advice: "Keep a text as a string, though it could be read as null or a boolean.",
    place: "whole",
    pieces: ["null", "false", "no", "~", "None", "NaN", "N/A", "undefined"],
  },
  "JSON documents": {
    upsets: "code that tries to parse a text as JSON",
    advice: "Keep a text as a string, though it could be read as JSON.",
    place: "whole",
    pieces: [
      '{"a": 1}',
      "[1, 2]",
      "{}",
      "[]",
      '"a"',
      "{'a': 1}",
      '{"error": "a"}',
      '{"jsonrpc":"2.0","id":1,"result":true}',
    ],
  },
  dates: {
    upsets: "parsers that guess at types, such as those of YAML and CSV",
    advice: "Keep a text as a string, though it could be read as a date.",
    place: "whole",
    pieces: ["2024-01-31", "2024-02-30", "2024-01-31T12:00:00Z"],
  },
  "names of properties": {
    upsets: "JavaScript objects that are used as tables",
    advice: "Look text up in a Map, or test with Object.hasOwn.",
    place: "whole",
    pieces: ["constructor", "__proto__", "toString"],
  },
  "no words": {
    upsets: "code that expects at least one word, and encodings that lack emoji",
    advice: "Allow for an empty list of words, and use UTF-8 throughout.",
    place: "whole",
    pieces: ["🙂", "???", "...", "👩‍💻"],
  },
  "long words": {
    upsets: "file names, columns of a fixed width, and patterns that backtrack",
    advice: "Do not use or try a text as a file name or a key, and bound what a pattern may match.",
    place: "whole",
    pieces: [`${"qz".repeat(150)}!`],
  },
} satisfies Record<string, TextKind>;
