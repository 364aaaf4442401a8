export { trimmed as abridged } from "./trim.js";
