/**
 * What `visible` would spell out, and the spaces that a browser turns into plain ones when it
 * copies them.
 */
const UNPRINTABLE = /\n|(?:(?![ \n])[\p{Cc}\p{Cs}\p{Z}\p{Bidi_Control}\uFEFF\uFFFE\uFFFF])+/gu;
/** `$(…)` drops a final line end, and dash has no `$'\n'`. */
const DEFINE_NEWLINE = `nl="$(printf '\\nx')"; `;

/**
 * The same shell command in one line of printable characters, which no format escapes and no
 * terminal alters when it is pasted. Whatever else the command holds must be inside single quotes,
 * where `shellWord` puts it.
 */
export function pasteable(command: string): string {
  const line = command
    .replace(UNPRINTABLE, asShellExpansion)
    // A CI runner would take these for commands of its own.
    .replace(/##(?=(vso)?\[)/gi, "#''#");
  return command.includes("\n") ? DEFINE_NEWLINE + line : line;
}

/** Closes the single quotes, has the shell make the text, and opens them again. */
function asShellExpansion(text: string): string {
  if (text === "\n") return `'"\${nl%x}"'`;
  const escapes = [...Buffer.from(text)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`);
  return `'"$(printf '${escapes.join("")}')"'`;
}
