// The values that are plainly no secret. Masking them would only make a report hard to read.
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { isRandom } from "./shapes.js";

/** With a unit, as a version or a date, or as an address with a port. */
const NUMBER = /^(v|[-+]?)\d[\d_.,:-]*(e[-+]?\d+|ms|[smhd%]|[kmgt]i?b?)?$|^localhost:\d+$/i;
const ROOTED_PATH = /^(\.{0,2}|~)\/[^+=]*$/;
const WINDOWS_PATH = /^[A-Z]:[\\/]/;
/** As in `data/cache`, `logs/agent.log` and `api.example.com`. */
const RELATIVE_PATH = /^\.?[a-z_-]+((\/[a-z_.-]*)+|(\.[a-z_-]+)*\.[a-z]{2,6})\d?$/;
/** Such a name is that of a setting, as `KEY_FILE` and `OPENAI_MODEL` are. */
const SETTING_NAME =
  /(^|[_-])(file|path|dir|env|mode|type|url|uri|host|domain|endpoint|name|model|ttl|timeout)$/i;
const LABEL_NAME =
  /(^|[_-])(model(_id)?|deployment|region|project|version|lang|locale|encoding|format|tz|timezone)$/i;

export const isShort = (value: string): boolean => value.length < 6;
export const isSettingName = (name: string): boolean => SETTING_NAME.test(name);

/** URLs and lists of pairs are not judged here, but by their parts. */
export function isPlainValue(name: string, value: string): boolean {
  return (
    isShort(value) ||
    isWord(value) ||
    NUMBER.test(value) ||
    isRootedPath(value) ||
    WINDOWS_PATH.test(value) ||
    RELATIVE_PATH.test(value) ||
    ((isSettingName(name) || LABEL_NAME.test(name)) && isLabel(value))
  );
}

/** Five consonants in a row are taken for a sign of random letters. */
export function isWord(text: string): boolean {
  return /^([A-Za-z][a-z]{0,13}|[A-Z]{1,14})$/.test(text) && !/[^aeiouy]{5}/i.test(text);
}

/**
 * A password may begin with a slash too, so an unusual path counts only if it is there, or its
 * folder is.
 */
export function isRootedPath(value: string): boolean {
  if (!ROOTED_PATH.test(value)) return false;
  const mayBeKey = (part: string) => /[A-Z]/.test(part) && isRandom(part);
  const isUsual = /^[\p{L}\d_ ./:@~-]+$/u.test(value) && !value.split("/").some(mayBeKey);
  const folder = dirname(value);
  return isUsual || existsSync(value) || (folder.length > 2 && existsSync(folder));
}

/** As in `gpt-4o-mini`, `us-east-1` and `en_US.UTF-8`. */
function isLabel(value: string): boolean {
  const isPlainPart = (part: string) =>
    /^([A-Za-z\d]{0,4}|[A-Za-z]{1,6}\d|\d+)$/.test(part) || isWord(part);
  return value.split(/[-_.:/ ]/).every(isPlainPart);
}
